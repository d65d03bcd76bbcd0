//! Particles that move, age, die and are replaced. The case is `steady`.
//!
//! Setup: `particle(serial)` for each serial below [`COUNT`], then [`WARM_TICKS`] ops.
//!
//! Op, with commands applied after each step:
//! 1. Every particle does `position.advance(velocity, DT)` and `hp -= 1`. Those left with no `hp`
//!    are despawned by command: 100 a tick.
//! 2. A system counts the removals of `Health` that the library reports, and by command spawns
//!    `particle(serial)` for each serial of [`Births::replace`].
//!
//! Checksum: the sum of `particle_bits`, plus [`Births::deaths`].

use std::ops::Range;

/// The workload's name.
pub const PARTICLES: &str = "particles_10k";
/// The population.
pub const COUNT: usize = 10_000;
/// Ticks in the setup, after which every particle has been replaced.
pub const WARM_TICKS: usize = 150;
const LIFETIME: usize = 100;

/// The `hp` that a particle is born with. The first generation's are staggered.
#[inline(always)]
pub fn life(serial: usize) -> i32 {
    (if serial < COUNT { 1 + serial % LIFETIME } else { LIFETIME }) as i32
}

/// Counts deaths and numbers the replacements.
#[derive(Clone, Default)]
pub struct Births {
    deaths: usize,
}

impl Births {
    /// Records `dead` deaths, and gives the serials of as many new particles.
    pub fn replace(&mut self, dead: usize) -> Range<usize> {
        let first = COUNT + self.deaths;
        self.deaths += dead;
        first..first + dead
    }

    /// The deaths so far.
    pub fn deaths(&self) -> u64 {
        self.deaths as u64
    }
}
