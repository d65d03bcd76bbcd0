//! Sets 100 of many `Health` components each tick, and sums them in one change-filtered system.
//!
//! The same work is done on a `Vec` with a hand-kept dirty list. The sums must agree, and the time
//! per tick of both is printed for a small and a large world.
//!
//! Run it with `cargo run --release --example sparse_delta`.

use ecs::prelude::*;
use std::hint::black_box;
use std::time::Instant;

const CHANGES_PER_TICK: usize = 100;
const TICKS_PER_ROUND: u32 = 500;
/// Many short rounds, so that some are not interrupted on a busy machine.
const ROUNDS: u32 = 200;

#[derive(Component)]
struct Health(i32);

#[derive(Default)]
struct Total(i64);

#[system]
#[filter(Changed)]
fn sum_changed(#[read] health: &Health, mut total: ResMut<Total>) {
    total.0 += i64::from(health.0);
}

schedule! {
    Tick { stage observe { sum_changed } }
}

world! {
    struct Game { components: [Health], resources: [Total], schedules: [Tick] }
}

/// A population whose changed values can be summed.
trait Simulation {
    fn set(&mut self, at: usize, health: i32);
    /// Adds each value that was set since the last call to the total, once.
    fn observe(&mut self);
    fn total(&self) -> i64;
}

struct WithEcs {
    game: Game,
    entities: Vec<Entity>,
}

impl WithEcs {
    fn new(population: usize) -> Self {
        let mut game = Game::default();
        let entities = game.spawn_batch((0..population).map(|_| Health(100)));
        // A spawn is a change too. Consume those, so that only the writes are summed.
        game.run::<Tick>();
        game.resource_mut::<Total>().0 = 0;
        Self { game, entities }
    }
}

impl Simulation for WithEcs {
    fn set(&mut self, at: usize, health: i32) {
        self.game.set(self.entities[at], Health(health)).expect("no entity is despawned");
    }

    fn observe(&mut self) {
        self.game.run::<Tick>();
    }

    fn total(&self) -> i64 {
        self.game.resource::<Total>().0
    }
}

struct ByHand {
    health: Vec<i32>,
    is_dirty: Vec<bool>,
    dirty: Vec<usize>,
    total: i64,
}

impl ByHand {
    fn new(population: usize) -> Self {
        Self { health: vec![100; population], is_dirty: vec![false; population], dirty: Vec::new(), total: 0 }
    }
}

impl Simulation for ByHand {
    fn set(&mut self, at: usize, health: i32) {
        self.health[at] = health;
        if !std::mem::replace(&mut self.is_dirty[at], true) {
            self.dirty.push(at);
        }
    }

    fn observe(&mut self) {
        for at in self.dirty.drain(..) {
            self.is_dirty[at] = false;
            self.total += i64::from(self.health[at]);
        }
    }

    fn total(&self) -> i64 {
        self.total
    }
}

/// Picks the entities to write, in turn, and a value for each.
struct Cursor {
    population: usize,
    at: usize,
    health: i32,
}

impl Cursor {
    fn new(population: usize) -> Self {
        Self { population, at: 0, health: 0 }
    }

    /// Runs some ticks, and returns the nanoseconds that one took on average.
    fn drive(&mut self, simulation: &mut impl Simulation, ticks: u32) -> f64 {
        let (start, mut at, mut health) = (Instant::now(), self.at, self.health);
        for _ in 0..ticks {
            for _ in 0..CHANGES_PER_TICK {
                health = health.wrapping_add(1);
                simulation.set(at, health);
                at = if at + 1 == self.population { 0 } else { at + 1 };
            }
            black_box(&mut *simulation).observe();
        }
        (self.at, self.health) = (at, health);
        start.elapsed().as_secs_f64() * 1e9 / f64::from(ticks)
    }
}

/// The nanoseconds per tick of each side's best round, and the sum on which they agree.
struct Outcome {
    ecs: f64,
    by_hand: f64,
    total: i64,
}

fn compare(mut ecs: impl Simulation, population: usize, rounds: u32, ticks: u32) -> Result<Outcome, String> {
    let mut by_hand = ByHand::new(population);
    let (mut ecs_cursor, mut hand_cursor) = (Cursor::new(population), Cursor::new(population));
    let mut best = Outcome { ecs: f64::INFINITY, by_hand: f64::INFINITY, total: 0 };
    for _ in 0..rounds {
        best.ecs = best.ecs.min(ecs_cursor.drive(&mut ecs, ticks));
        best.by_hand = best.by_hand.min(hand_cursor.drive(&mut by_hand, ticks));
        best.total = by_hand.total();
        if ecs.total() != best.total {
            return Err(format!("the system summed {}, but the dirty list {}", ecs.total(), best.total));
        }
    }
    Ok(best)
}

fn main() -> Result<(), String> {
    if cfg!(debug_assertions) {
        eprintln!("This is a debug build; add `--release` for times that mean something.");
    }
    println!("{CHANGES_PER_TICK} changes per tick; time per tick, best of {ROUNDS} rounds of {TICKS_PER_ROUND} ticks");
    println!("{:>9}  {:>10}  {:>10}  {:>16}", "entities", "ecs", "dirty list", "sum of both");
    for population in [10_000, 1_000_000] {
        let Outcome { ecs, by_hand, total } = compare(WithEcs::new(population), population, ROUNDS, TICKS_PER_ROUND)?;
        println!("{population:>9}  {ecs:>7.0} ns  {by_hand:>7.0} ns  {total:>16}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sums_agree_when_the_cursor_wraps_within_a_tick() {
        // 30 ticks write the values from 1 to 3,000.
        assert_eq!(compare(WithEcs::new(250), 250, 10, 3).unwrap().total, (1..=3000).sum());
    }

    #[test]
    fn an_entity_that_is_set_twice_in_a_tick_counts_once() {
        let second_halves = (0..30).flat_map(|tick| tick * 100 + 51..=tick * 100 + 100);
        assert_eq!(compare(WithEcs::new(50), 50, 10, 3).unwrap().total, second_halves.sum());
    }

    #[test]
    fn the_check_notices_a_change_too_many() {
        let mut ecs = WithEcs::new(1000);
        ecs.set(999, 1);
        let error = compare(ecs, 1000, 1, 1).err();
        assert_eq!(error.as_deref(), Some("the system summed 5051, but the dirty list 5050"));
    }
}
