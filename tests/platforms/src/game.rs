//! A fleet of ships that uses every kind of state, and only arithmetic that is the same everywhere.

use ecs::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(versioned, stamped)]
struct Hull {
    #[component(track)]
    position: [f32; 2],
    #[component(track)]
    heading: f32,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
struct Sail(f32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(compare)]
struct Planks(i32);

#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cargo {
    pub(crate) load: usize,
    pub(crate) debt: isize,
    pub(crate) worth: f64,
    pub(crate) seal: u64,
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
struct Flag(String);

/// The squares of the sea that a ship has been to.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Chart(HashSet<(i32, i32)>);

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
struct Leaking;

#[derive(Relation, Clone, Debug, Serialize, Deserialize)]
struct Chases(usize);

#[derive(Clone, Serialize, Deserialize)]
struct Sank(Entity);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Wind(f32);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Dice(u64);

impl Dice {
    fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        self.0 ^ self.0 >> 32
    }

    fn below(&mut self, end: usize) -> usize {
        (self.roll() % end as u64) as usize
    }

    fn float(&mut self) -> f32 {
        self.below(1 << 20) as f32 / 65_536.0
    }

    fn ship(&mut self) -> (Hull, Sail, Planks, Cargo) {
        let hull = Hull { position: [self.float(), -self.float()], heading: self.float() };
        let cargo = Cargo { load: self.below(1 << 31), debt: -5, worth: self.float().into(), seal: self.roll() };
        (hull, Sail(self.below(3) as f32), Planks(2 + self.below(20) as i32), cargo)
    }
}

/// What the observers were told: how often by kind, and a hash of it all in order.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Log {
    tally: HashMap<String, usize>,
    hash: u64,
}

impl Log {
    fn note(&mut self, kind: &str, values: impl IntoIterator<Item = u64>) {
        let count = self.tally.entry(kind.to_owned()).or_default();
        for value in values {
            *count += 1;
            self.hash = Dice(self.hash ^ value).roll();
        }
    }
}

#[system(parallel)]
fn sail(#[write] hull: &mut Hull, #[read] sail: &Sail, wind: Res<Wind>) {
    let (sin, cos) = libm::sincosf(hull.heading);
    hull.position[0] += sail.0 * cos * wind.0;
    hull.position[1] += sail.0 * sin / (1.0 + wind.0).sqrt();
    hull.heading += 0.125;
}

#[system(parallel(grain = 16))]
fn trade(#[write] cargo: &mut Cargo) {
    cargo.worth = libm::pow(cargo.worth + 1.5, 0.9) + libm::exp(-cargo.worth);
    cargo.load = cargo.load / 2 + (cargo.seal % (1 << 30)) as usize;
    cargo.debt -= (cargo.load % 7) as isize;
}

#[system]
#[filter(With<Leaking>)]
fn leak(#[write] planks: &mut Planks) {
    planks.0 -= 1;
}

#[system(parallel)]
#[filter(Changed)]
fn sink(ship: Entity, #[read] planks: &Planks, mut commands: Commands<Game>, mut sank: EventWriter<Sank>) {
    if planks.0 <= 0 {
        commands.despawn(ship);
        sank.send(Sank(ship));
    }
}

#[system]
fn chase(#[edge] chase: &mut Chases, #[write] sail: &mut Sail, #[read] own: &Hull, #[target] prey: &Hull) {
    sail.0 = libm::atan2f(prey.position[1] - own.position[1], prey.position[0] - own.position[0]);
    chase.0 += 1;
}

#[system]
#[filter(Changed<field!(Hull.position)>)]
fn explore(#[read] hull: &Hull, #[write] chart: &mut Chart) {
    chart.0.insert((hull.position[0].floor() as i32, hull.position[1].floor() as i32));
}

#[system]
fn launch(mut dice: ResMut<Dice>, mut count: Local<usize>, mut spawner: Spawner<Game>, mut commands: Commands<Game>) {
    *count += 1;
    let ship = spawner.spawn((dice.ship(), Chart::default(), Leaking));
    let flag = spawner.spawn(Flag(format!("Ægir {}", *count)));
    commands.relate(flag, ship, ChildOf);
}

#[system]
fn blow(hulls: Query<&Hull>, mut wind: ResMut<Wind>) {
    let sum = hulls.par_reduce(|hull| hull.position[0], |a, b| a + b).unwrap_or(0.0);
    wind.0 = 1.0 + libm::sinf(sum) / 2.0;
}

#[system]
fn watch(
    moved: Query<Entity, Changed<field!(Hull.position)>>,
    flagged: Query<Entity, Added<Flag>>,
    history: History<Hull>,
    mut log: ResMut<Log>,
) {
    log.note("moves", moved.iter().map(Entity::to_bits));
    log.note("versions", moved.iter().filter_map(|ship| Some(history.version(ship)? << 32 | history.stamp(ship)?)));
    log.note("additions", flagged.iter().map(Entity::to_bits));
}

#[system]
fn record(
    mut sank: EventReader<Sank>,
    mut mended: Removed<Leaking>,
    mut lowered: Removed<Flag>,
    mut begun: AddedEdges<Chases>,
    mut ended: RemovedEdges<Chases>,
    mut log: ResMut<Log>,
) {
    log.note("events", sank.read().map(|sank| sank.0.to_bits()));
    log.note("removals", mended.read().map(|(ship, _)| ship.to_bits()));
    log.note("cascades", lowered.read().map(|(flag, _)| flag.to_bits()));
    log.note("added edges", begun.read().map(|(_, prey)| prey.to_bits()));
    log.note("removed edges", ended.read().map(|(_, _, chase)| chase.0 as u64));
}

schedule! {
    Tick {
        stage update { sail -> chase, sail -> explore, sail -> blow, trade, leak -> sink, launch }
        // These run rarely, so that a save holds changes and events that they have yet to see.
        stage observe in order { watch if every::<3>, record if every::<7> }
    }
}

world! {
    pub(crate) struct Game {
        components: [Hull, Sail, Planks, Cargo, Flag, Chart, Leaking],
        groups: [(Hull, Sail)],
        sectors: [(Planks, Cargo)],
        resources: [Wind, Dice, Log],
        events: [Sank],
        relations: [Chases],
        include: [ecs::Hierarchy],
        schedules: [Tick],
    }
}

impl Game {
    pub(crate) fn new(seed: u64) -> Self {
        let (mut game, mut dice) = (Self::default(), Dice(seed));
        // Ships lie on both sides of index 4,096, where a bit set begins a second word of its summary.
        let filler = game.spawn_batch((0..3900).map(|_| ()));
        let ships = game.spawn_batch((0..600).map(|_| dice.ship()));
        filler.into_iter().for_each(|entity| game.despawn(entity).unwrap());
        game.insert_batch(ships.iter().step_by(5).map(|&ship| (ship, Leaking))).unwrap();
        game.insert_batch(ships.iter().step_by(29).map(|&ship| (ship, Chart::default()))).unwrap();
        *game.resource_mut::<Dice>() = dice;
        game
    }

    /// Makes some changes from outside, and plays a tick.
    pub(crate) fn step(&mut self) {
        let mut dice = self.resource::<Dice>().clone();
        let ships: Vec<Entity> = self.query_filtered::<Entity, With<Hull>>().iter().collect();
        for _ in 0..12 {
            let [ship, other] = [(); 2].map(|()| ships[dice.below(ships.len())]);
            // The world refuses some of these, as it must on every platform.
            match dice.below(12) {
                0 => _ = self.despawn(ship),
                1 => _ = self.spawn(dice.ship()),
                2 => _ = self.insert(ship, dice.ship()),
                3 => _ = self.insert(ship, Leaking),
                4 => _ = self.remove::<Leaking>(ship),
                5 => _ = self.remove::<Sail>(ship),
                6 => _ = self.take::<Cargo>(ship),
                7 | 8 => _ = self.relate(ship, other, Chases(0)),
                9 => _ = self.relate(ship, other, ChildOf),
                10 => _ = self.set(ship, Planks(dice.below(4) as i32)),
                _ => self.command_sender().send(|commands| commands.insert(ship, Sail(0.5))).unwrap(),
            }
        }
        match dice.below(8) {
            0 => self.group_mut::<(Hull, Sail)>().sort_by_key(|_, (hull, _)| hull.heading.to_bits()),
            1 => self.shrink_to_fit(),
            _ => {}
        }
        *self.resource_mut::<Dice>() = dice;
        self.run::<Tick>();
    }

    pub(crate) fn flip_a_bit(&mut self) {
        let mut wind = self.resource_mut::<Wind>();
        wind.0 = f32::from_bits(wind.0.to_bits() ^ 1);
    }

    /// All that a delta carries about each entity.
    pub(crate) fn listing(&self) -> Vec<String> {
        let describe = |it: Entity| {
            let ship = (self.get::<Hull>(it), self.get::<Sail>(it), self.get::<Planks>(it), self.get::<Cargo>(it));
            let mut chart: Vec<_> = self.get::<Chart>(it).iter().flat_map(|chart| &chart.0).collect();
            chart.sort();
            let rest = (self.get::<Flag>(it), self.has::<Leaking>(it), self.relations::<ChildOf>().target(it));
            let chases = self.relations::<Chases>();
            format!("{it} {ship:?} {chart:?} {rest:?} {:?}", chases.targets(it).collect::<Vec<_>>())
        };
        self.query::<Entity>().iter().map(describe).collect()
    }

    pub(crate) fn tally(&self) -> Vec<(String, usize)> {
        let mut tally: Vec<_> = self.resource::<Log>().tally.clone().into_iter().collect();
        tally.sort();
        tally
    }
}
