//! Model 1: each sphere is an object on the heap that updates itself through a virtual call.

use super::Simulation;
use crate::physics::{Law, Problem, Sphere, Vec3, add, advance, sub};

/// Anything in the scene. An object changes only itself, so it cannot share a pair's force with the other.
trait Actor {
    fn update(&mut self, attractors: &[(Vec3, f32)]);
    fn sphere(&self) -> &Sphere;
}

struct Drifter(Sphere);

impl Actor for Drifter {
    fn update(&mut self, _: &[(Vec3, f32)]) {
        self.0.position = advance(self.0.position, self.0.velocity);
    }

    fn sphere(&self) -> &Sphere {
        &self.0
    }
}

struct Faller(Sphere, Law);

impl Actor for Faller {
    fn update(&mut self, attractors: &[(Vec3, f32)]) {
        let Self(own, law) = self;
        let forces = attractors.iter().map(|&(position, mass)| law.force(own.mass, mass, sub(position, own.position)));
        own.velocity = law.accelerate(own.velocity, forces.fold([0.0; 3], add), own.mass);
        own.position = advance(own.position, own.velocity);
    }

    fn sphere(&self) -> &Sphere {
        &self.0
    }
}

pub(super) struct Scene {
    problem: Problem,
    actors: Vec<Box<dyn Actor>>,
    /// Each position and mass at the start of the frame: one virtual call per object, not per pair.
    attractors: Vec<(Vec3, f32)>,
}

impl Scene {
    pub(super) fn new(problem: Problem) -> Self {
        Self { problem, actors: Vec::new(), attractors: Vec::new() }
    }
}

impl Simulation for Scene {
    fn add(&mut self, spheres: &mut dyn Iterator<Item = Sphere>) {
        self.actors.extend(spheres.map(|sphere| -> Box<dyn Actor> {
            match self.problem {
                Problem::Movement => Box::new(Drifter(sphere)),
                Problem::Gravity(law) => Box::new(Faller(sphere, law)),
            }
        }));
    }

    fn step(&mut self) {
        if let Problem::Gravity(_) = self.problem {
            self.attractors.clear();
            self.attractors.extend(self.actors.iter().map(|actor| actor.sphere()).map(|s| (s.position, s.mass)));
        }
        for actor in &mut self.actors {
            actor.update(&self.attractors);
        }
    }

    fn spheres(&self) -> Vec<Sphere> {
        self.actors.iter().map(|actor| *actor.sphere()).collect()
    }
}
