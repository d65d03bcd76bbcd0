//! One simulation, written once per design model.

mod arrays;
mod boxed;
mod entities;
mod lanes;
mod objects;
mod tuned;

use crate::physics::{Problem, Sphere, scatter};
use std::time::{Duration, Instant};

/// The most spheres that the program simulates: a few gigabytes of them.
pub const MAX_SPHERES: usize = 50_000_000;

/// What every model can do.
pub trait Simulation {
    /// Adds spheres after those that it has.
    fn add(&mut self, spheres: &mut dyn Iterator<Item = Sphere>);

    /// Simulates one frame.
    fn step(&mut self);

    /// A copy of the spheres, in the order in which they were added.
    fn spheres(&self) -> Vec<Sphere>;

    /// Simulates one frame, and returns how long that took.
    fn timed_step(&mut self) -> Duration {
        let start = Instant::now();
        self.step();
        start.elapsed()
    }
}

/// A way to write the simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// Boxed objects that update themselves.
    Boxed,
    /// Data objects, updated by a central system.
    Objects,
    /// Parallel arrays, kept by hand.
    Arrays,
    /// The ECS on one thread, at baseline vector width.
    EcsBaseline,
    /// The ECS with wide vectors and threads.
    Ecs,
    /// The arrays with hand-written lanes, vector dispatch and threads: the yardstick for [`Ecs`](Self::Ecs).
    TunedArrays,
}

impl Model {
    /// The five design models in the order of their keys, then the yardstick.
    pub const ALL: [Self; 6] =
        [Self::Boxed, Self::Objects, Self::Arrays, Self::EcsBaseline, Self::Ecs, Self::TunedArrays];

    /// Its value for `--model`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Boxed => "boxed",
            Self::Objects => "objects",
            Self::Arrays => "arrays",
            Self::EcsBaseline => "ecs-baseline",
            Self::Ecs => "ecs",
            Self::TunedArrays => "tuned-arrays",
        }
    }

    /// Its name in the window, tables and charts.
    pub fn label(self) -> &'static str {
        match self {
            Self::Boxed => "Boxed objects",
            Self::Objects => "Data objects",
            Self::Arrays => "Plain arrays",
            Self::EcsBaseline => "ECS, one thread, baseline",
            Self::Ecs => "ECS, vectors and threads",
            Self::TunedArrays => "Arrays, lanes and threads",
        }
    }

    /// A simulation of these spheres.
    pub fn simulate(self, problem: Problem, spheres: impl IntoIterator<Item = Sphere>) -> Box<dyn Simulation> {
        let mut simulation: Box<dyn Simulation> = match self {
            Self::Boxed => Box::new(boxed::Scene::new(problem)),
            Self::Objects => Box::new(objects::Objects::new(problem)),
            Self::Arrays => Box::new(arrays::Arrays::new(problem)),
            Self::EcsBaseline => Box::new(entities::Space::new(problem).baseline()),
            Self::Ecs => Box::new(entities::Space::new(problem)),
            Self::TunedArrays => Box::new(tuned::TunedArrays::new(problem)),
        };
        simulation.add(&mut spheres.into_iter());
        simulation
    }

    /// A simulation of the first `count` spheres of a seed.
    pub fn seeded(self, problem: Problem, seed: u64, count: usize) -> Box<dyn Simulation> {
        self.simulate(problem, scatter(problem, seed, 0..count))
    }
}
