//! Model 2: spheres are plain data in one `Vec`, and a central system updates them all.

use super::Simulation;
use crate::physics::{Law, Problem, Sphere, Vec3, add, advance, sub};

pub(super) struct Objects {
    problem: Problem,
    spheres: Vec<Sphere>,
    forces: Vec<Vec3>,
}

impl Objects {
    pub(super) fn new(problem: Problem) -> Self {
        Self { problem, spheres: Vec::new(), forces: Vec::new() }
    }

    /// Visits each pair once, since its two forces are equal and opposite.
    fn attract(&mut self, law: Law) {
        self.forces.clear();
        self.forces.resize(self.spheres.len(), [0.0; 3]);
        for index in 0..self.spheres.len() {
            let (own, mut total) = (self.spheres[index], self.forces[index]);
            for (other, reaction) in self.spheres[index + 1..].iter().zip(&mut self.forces[index + 1..]) {
                let force = law.force(own.mass, other.mass, sub(other.position, own.position));
                total = add(total, force);
                *reaction = sub(*reaction, force);
            }
            self.spheres[index].velocity = law.accelerate(own.velocity, total, own.mass);
        }
    }
}

impl Simulation for Objects {
    fn add(&mut self, spheres: &mut dyn Iterator<Item = Sphere>) {
        self.spheres.extend(spheres);
    }

    fn step(&mut self) {
        if let Problem::Gravity(law) = self.problem {
            self.attract(law);
        }
        for sphere in &mut self.spheres {
            sphere.position = advance(sphere.position, sphere.velocity);
        }
    }

    fn spheres(&self) -> Vec<Sphere> {
        self.spheres.clone()
    }
}
