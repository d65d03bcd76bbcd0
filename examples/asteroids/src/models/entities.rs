//! Models 4 and 5: the ECS. They are the same code, and differ in two settings of the world.

#![forbid(unsafe_code)]

use super::Simulation;
use super::lanes::Attractors;
use crate::physics::{Law, Problem, Sphere, Vec3, advance};
use ecs::VectorWidth;
use ecs::prelude::*;

#[derive(Component)]
struct Position(Vec3);

#[derive(Component)]
struct Velocity(Vec3);

#[derive(Component)]
struct Mass(f32);

#[derive(Component)]
struct Radius(f32);

#[system]
fn has_gravity(problem: Res<Problem>) -> bool {
    *problem != Problem::Movement
}

#[system]
fn gather(spheres: Query<(&Position, &Mass)>, mut attractors: ResMut<Attractors>) {
    attractors.refill(spheres.iter().map(|(position, mass)| (position.0, mass.0)));
}

/// Each sphere reads all the others and writes only its own velocity, so threads can share the spheres.
#[system(parallel(grain = 16))]
fn attract(
    #[write] velocity: &mut Velocity,
    #[read] position: &Position,
    #[read] mass: &Mass,
    attractors: Res<Attractors>,
    law: Res<Law>,
) {
    velocity.0 = law.accelerate(velocity.0, attractors.force(*law, position.0, mass.0), mass.0);
}

#[system(parallel)]
fn drift(#[write] position: &mut Position, #[read] velocity: &Velocity) {
    position.0 = advance(position.0, velocity.0);
}

schedule! {
    Frame {
        stage update { (gather -> attract) if has_gravity -> drift }
    }
}

world! {
    pub(super) struct Space {
        components: [Position, Velocity, Mass, Radius],
        resources: [Problem = Problem::Movement, Law, Attractors],
        // Packed rows spare `drift` a lookup for each block of 64.
        groups: [(Position, Velocity)],
        schedules: [Frame],
    }
}

impl Space {
    pub(super) fn new(problem: Problem) -> Self {
        let mut space = Self::default();
        *space.resource_mut::<Problem>() = problem;
        if let Problem::Gravity(law) = problem {
            *space.resource_mut::<Law>() = law;
        }
        space
    }

    /// The same world on one thread, with the instructions that the other models are compiled for.
    pub(super) fn baseline(mut self) -> Self {
        self.set_parallel(false);
        self.set_vector_width(VectorWidth::Baseline);
        self
    }
}

impl Simulation for Space {
    fn add(&mut self, spheres: &mut dyn Iterator<Item = Sphere>) {
        self.spawn_batch(spheres.map(|s| (Position(s.position), Velocity(s.velocity), Mass(s.mass), Radius(s.radius))));
    }

    fn step(&mut self) {
        self.run::<Frame>();
    }

    fn spheres(&self) -> Vec<Sphere> {
        let spheres = self.query::<(&Position, &Velocity, &Mass, &Radius)>();
        spheres.iter().map(|(p, v, m, r)| Sphere { position: p.0, velocity: v.0, mass: m.0, radius: r.0 }).collect()
    }
}
