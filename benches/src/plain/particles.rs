//! Particles in three columns; a newborn takes the row of a dead one.

use super::{Health, Position, Velocity, advance_wide, particle, particle_bits, wide};
use crate::harness::{Suite, TUNED};
use crate::workload::DT;
use crate::workload::particles::*;

/// The rows that one vectorized test covers.
const GROUP: usize = 16;
const _: () = assert!(COUNT.is_multiple_of(GROUP));

struct Particles {
    columns: (Vec<Position>, Vec<Velocity>, Vec<Health>),
    dead: Vec<usize>,
    births: Births,
}

impl Particles {
    fn new() -> Self {
        let columns = (0..COUNT).map(particle).collect();
        let mut particles = Self { columns, dead: Vec::new(), births: Births::default() };
        (0..WARM_TICKS).for_each(|_| particles.tick());
        particles
    }

    fn tick(&mut self) {
        let (p, v, h) = &mut self.columns;
        advance_wide(p, v, DT);
        wide(
            #[inline(always)]
            || {
                for (group, healths) in h.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
                    healths.iter_mut().for_each(|health| health.hp -= 1);
                    let mut dead = (0..GROUP).fold(0, |dead, at| dead | u32::from(healths[at].hp <= 0) << at);
                    while dead != 0 {
                        self.dead.push(group * GROUP + dead.trailing_zeros() as usize);
                        dead &= dead - 1;
                    }
                }
            },
        );
        for (serial, row) in self.births.replace(self.dead.len()).zip(self.dead.drain(..)) {
            (p[row], v[row], h[row]) = particle(serial);
        }
    }

    fn checksum(&mut self) -> u64 {
        let (p, _, h) = &self.columns;
        p.iter().zip(h).map(|(p, h)| particle_bits(p, h)).sum::<u64>() + self.births.deaths()
    }
}

pub fn cases(suite: &mut Suite) {
    suite.case(PARTICLES, "columns", TUNED).steady(Particles::new, Particles::tick, Particles::checksum);
}
