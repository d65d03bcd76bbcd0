//! What the keys do, apart from any window.

use crate::models::{MAX_SPHERES, Model, Simulation};
use crate::physics::{Law, Problem, Sphere, scatter};
use crate::{Setup, text};
use std::collections::VecDeque;
use std::time::Duration;

/// The readout shows the median time of this many frames.
const TIMED_FRAMES: usize = 30;

/// Something that the player asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Starts, or starts again.
    Start,
    /// Adds 1,000 spheres, or 100 with gravity. It does nothing before the start.
    AddSpheres,
    /// Turns gravity on or off, and restarts with the usual number of spheres.
    ToggleGravity,
    /// Changes to the other law of gravity, and keeps the spheres.
    ToggleLaw,
    /// Hands the spheres, as they are, to another model.
    Switch(Model),
}

/// A simulation and its settings.
pub struct Game {
    setup: Setup,
    /// `None` before the start.
    simulation: Option<Box<dyn Simulation>>,
    count: usize,
    times: VecDeque<Duration>,
}

impl Game {
    /// A game that waits for [`Action::Start`].
    pub fn new(setup: Setup) -> Self {
        Self { setup, simulation: None, count: 0, times: VecDeque::new() }
    }

    /// Carries out an action.
    pub fn apply(&mut self, action: Action) {
        self.times.clear();
        match action {
            Action::Start => self.start(),
            Action::AddSpheres => self.add_spheres(),
            Action::ToggleGravity => {
                self.setup.gravity = !self.setup.gravity;
                self.setup.spheres = None;
                self.start();
            }
            Action::ToggleLaw => {
                self.setup.law = if self.setup.law == Law::Original { Law::Newton } else { Law::Original };
                self.hand_over();
            }
            Action::Switch(model) => {
                self.setup.model = model;
                self.hand_over();
            }
        }
    }

    fn start(&mut self) {
        self.count = self.setup.spheres.unwrap_or(if self.setup.gravity { 100 } else { 5000 });
        self.simulation = Some(self.setup.model.seeded(self.setup.problem(), self.setup.seed, self.count));
    }

    fn batch(&self) -> usize {
        if self.setup.problem() == Problem::Movement { 1000 } else { 100 }
    }

    fn add_spheres(&mut self) {
        let count = (self.count + self.batch()).min(MAX_SPHERES);
        if let Some(simulation) = &mut self.simulation {
            simulation.add(&mut scatter(self.setup.problem(), self.setup.seed, self.count..count));
            self.count = count;
        }
    }

    fn hand_over(&mut self) {
        let spheres = self.simulation.take().map(|simulation| simulation.spheres());
        self.simulation = spheres.map(|spheres| self.setup.model.simulate(self.setup.problem(), spheres));
    }

    /// Simulates one frame if the game has started, and returns how long that took.
    pub fn step(&mut self) -> Duration {
        let Some(simulation) = &mut self.simulation else { return Duration::ZERO };
        let time = simulation.timed_step();
        self.times.truncate(TIMED_FRAMES - 1);
        self.times.push_front(time);
        time
    }

    /// A copy of the spheres.
    pub fn spheres(&self) -> Vec<Sphere> {
        self.simulation.as_ref().map_or_else(Vec::new, |simulation| simulation.spheres())
    }

    /// The model, the problem with its count, and the time of a frame's simulation, one to a line.
    pub fn readout(&self) -> [String; 3] {
        let mut times = Vec::from(self.times.clone());
        times.sort_unstable();
        let status = match times.get(times.len() / 2) {
            _ if self.simulation.is_none() => "Press Space to start".to_owned(),
            Some(&median) => format!("{} per frame", text::time(median)),
            None => String::new(),
        };
        let spheres = format!("{} spheres, {}", text::count(self.count), self.setup.problem());
        [self.setup.model.label().to_owned(), spheres, status]
    }

    /// The keys, in one line.
    pub fn help(&self) -> String {
        format!("Space start  W +{}  G gravity  N law  1-5 model", text::count(self.batch()))
    }
}
