//! Particles in three columns; a newborn takes the row of a dead one.

use super::{Health, Position, Velocity, advance_wide, particle, particle_bits};
use crate::harness::{Suite, TUNED};
use crate::workload::DT;
use crate::workload::particles::*;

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
        for (row, health) in h.iter_mut().enumerate() {
            health.hp -= 1;
            if health.hp <= 0 {
                self.dead.push(row);
            }
        }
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
