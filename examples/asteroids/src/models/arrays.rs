//! Model 3: one array per field, kept in step by hand.

use super::Simulation;
use crate::physics::{Law, Problem, Sphere, Vec3, add, advance_axis, sub};

pub(super) struct Arrays {
    pub(super) problem: Problem,
    pub(super) positions: Vec<Vec3>,
    pub(super) velocities: Vec<Vec3>,
    pub(super) masses: Vec<f32>,
    radii: Vec<f32>,
    forces: Vec<Vec3>,
}

impl Arrays {
    pub(super) fn new(problem: Problem) -> Self {
        Self { problem, positions: vec![], velocities: vec![], masses: vec![], radii: vec![], forces: vec![] }
    }

    /// Visits each pair once, since its two forces are equal and opposite.
    fn attract(&mut self, law: Law) {
        self.forces.clear();
        self.forces.resize(self.positions.len(), [0.0; 3]);
        for (index, velocity) in self.velocities.iter_mut().enumerate() {
            let (position, mass, mut total) = (self.positions[index], self.masses[index], self.forces[index]);
            let others = self.positions[index + 1..].iter().zip(&self.masses[index + 1..]);
            for ((&other_position, &other_mass), reaction) in others.zip(&mut self.forces[index + 1..]) {
                let force = law.force(mass, other_mass, sub(other_position, position));
                total = add(total, force);
                *reaction = sub(*reaction, force);
            }
            *velocity = law.accelerate(*velocity, total, mass);
        }
    }
}

/// All axes move alike, so this is one flat loop over floats, which the compiler vectorizes.
#[inline(always)]
pub(super) fn drift(positions: &mut [Vec3], velocities: &[Vec3]) {
    for (position, &velocity) in positions.as_flattened_mut().iter_mut().zip(velocities.as_flattened()) {
        *position = advance_axis(*position, velocity);
    }
}

impl Simulation for Arrays {
    fn add(&mut self, spheres: &mut dyn Iterator<Item = Sphere>) {
        for sphere in spheres {
            self.positions.push(sphere.position);
            self.velocities.push(sphere.velocity);
            self.masses.push(sphere.mass);
            self.radii.push(sphere.radius);
        }
    }

    fn step(&mut self) {
        if let Problem::Gravity(law) = self.problem {
            self.attract(law);
        }
        drift(&mut self.positions, &self.velocities);
    }

    fn spheres(&self) -> Vec<Sphere> {
        let sphere = |index| Sphere {
            position: self.positions[index],
            velocity: self.velocities[index],
            radius: self.radii[index],
            mass: self.masses[index],
        };
        (0..self.positions.len()).map(sphere).collect()
    }
}
