//! Two navies that sail, fire, burn and sink, and launch new ships for those that they lose.

use ecs::{Copied, NextState, On, prelude::*};
use serde::{Deserialize, Serialize};

const WIDTH: f32 = 1000.0;
const SHIPS_PER_FLEET: usize = 50;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Name(String);

#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
#[component(split)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
#[component(split)]
struct Velocity {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
enum Navy {
    Red,
    Blue,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(stamped)]
struct Hull {
    left: i32,
    full: i32,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Guns {
    reload: u32,
    target: Option<Entity>,
}

/// A large component that few ships have, for which the inspector suggests a group.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Chart {
    soundings: [[u16; 16]; 8],
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Burning {
    ticks: u32,
}

#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
struct Anchored;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Shot {
    target: Entity,
    flight: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Weather {
    #[default]
    Fair,
    Storm,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Wind {
    x: f32,
    y: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Score {
    pub sunk: [u32; 2],
    launched: u32,
}

/// The ships of each navy. A new one takes the place of one that has sunk.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Rosters([Vec<Entity>; 2]);

/// Random numbers that are the same in every run.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (((self.0 >> 32) * bound as u64) >> 32) as usize
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Sunk {
    ship: Entity,
    name: String,
    navy: Navy,
    fleet: Option<Entity>,
}

struct Hit(i32);

#[system]
fn change_weather(weather: Res<Weather>, mut next: NextState<Weather>) {
    next.set(if *weather == Weather::Fair { Weather::Storm } else { Weather::Fair });
}

#[system]
fn raise_wind(mut wind: ResMut<Wind>, mut dice: ResMut<Dice>) {
    *wind = Wind { x: dice.below(5) as f32 - 2.0, y: 1.5 };
}

#[system]
fn calm_wind(mut wind: ResMut<Wind>) {
    *wind = Wind::default();
}

#[system]
fn aim(#[write] guns: &mut Guns, #[read] navy: &Navy, rosters: Res<Rosters>, mut dice: ResMut<Dice>) {
    let enemies = &rosters.0[1 - *navy as usize];
    if guns.reload == 0 {
        guns.target = enemies.get(dice.below(enemies.len())).copied();
    }
}

#[system]
fn steer(#[write] velocity: &mut Velocity, #[read] at: &Position, #[read] guns: &Guns, all: Query<Copied<Position>>) {
    let Some(goal) = guns.target.and_then(|target| all.get(target)) else { return };
    let (east, north) = (goal.x - at.x, goal.y - at.y);
    let per_length = 0.02 / (east * east + north * north + 1.0).sqrt();
    (velocity.x, velocity.y) = (velocity.x + east * per_length, velocity.y + north * per_length);
}

#[system(parallel)]
fn drift(#[write] velocity: &mut Velocity, wind: Res<Wind>) {
    (velocity.x, velocity.y) = (velocity.x + (wind.x - velocity.x) * 0.02, velocity.y + (wind.y - velocity.y) * 0.02);
}

#[system(parallel)]
#[filter(Without<Anchored>)]
fn sail(#[write] at: &mut Position, #[read] velocity: &Velocity) {
    (at.x, at.y) = (at.x + velocity.x, at.y + velocity.y);
}

#[system(parallel)]
fn confine(#[write] at: &mut Position) {
    (at.x, at.y) = (at.x.clamp(0.0, WIDTH), at.y.clamp(0.0, WIDTH));
}

#[system]
fn fire(#[write] guns: &mut Guns, #[read] at: &Position, mut dice: ResMut<Dice>, mut commands: Commands<Sea>) {
    if let (0, Some(target)) = (guns.reload, guns.target) {
        commands.spawn((*at, Shot { target, flight: 20 + dice.below(40) as u32 }));
        guns.reload = 60 + dice.below(120) as u32;
    }
    guns.reload = guns.reload.saturating_sub(1);
}

#[system]
fn land(entity: Entity, #[write] shot: &mut Shot, mut commands: Commands<Sea>) {
    shot.flight = shot.flight.saturating_sub(1);
    if shot.flight == 0 {
        commands.trigger_on(shot.target, Hit(12));
        commands.despawn(entity);
    }
}

#[system]
fn take_hit(hit: On<Hit>, mut hulls: Query<&mut Hull>, mut dice: ResMut<Dice>, mut commands: Commands<Sea>) {
    let Some(hull) = hulls.get_mut(hit.entity()) else { return };
    hull.left = hull.left.saturating_sub(hit.0);
    if dice.below(6) == 0 {
        commands.insert(hit.entity(), Burning { ticks: 40 });
    }
}

#[system]
fn burn(entity: Entity, #[write] fire: &mut Burning, #[write] hull: &mut Hull, mut commands: Commands<Sea>) {
    (fire.ticks, hull.left) = (fire.ticks.saturating_sub(1), hull.left.saturating_sub(1));
    if fire.ticks == 0 {
        commands.remove::<Burning>(entity);
    }
}

#[system]
#[filter(Changed<Hull>)]
fn sink(
    ship: Entity,
    #[read] (hull, name, navy): (&Hull, &Name, &Navy),
    fleets: Relations<ChildOf>,
    mut sunk: EventWriter<Sunk>,
) {
    if hull.left <= 0 {
        sunk.send(Sunk { ship, name: name.0.clone(), navy: *navy, fleet: fleets.target(ship) });
    }
}

#[system]
fn replace(mut sunk: EventReader<Sunk>, mut score: ResMut<Score>, mut commands: Commands<Sea>) {
    for &Sunk { ship, navy, fleet, .. } in sunk.read() {
        score.sunk[navy as usize] += 1;
        commands.despawn(ship);
        let number = score.launched;
        score.launched += 1;
        commands.queue(move |sea| {
            let new = sea.spawn(new_ship(number, navy));
            _ = fleet.map(|fleet| sea.relate(new, fleet, ChildOf));
            let mut rosters = sea.resource_mut::<Rosters>();
            rosters.0[navy as usize].iter_mut().filter(|it| **it == ship).take(1).for_each(|it| *it = new);
        });
    }
}

schedule! {
    pub Tick {
        stage sky { change_weather if every::<900> }
        transition Weather {
            enter Weather::Storm { raise_wind }
            exit Weather::Storm { calm_wind }
        }
        stage helm { aim -> steer }
        #[fused] stage motion in order { drift, sail, confine }
        stage gunnery if in_state(Weather::Fair) { fire }
        stage damage { land, burn -> sink -> replace }
    }
}

world! {
    pub struct Sea {
        include: [ecs::Hierarchy],
        components: [Name, Navy, Position, Velocity, Hull, Guns, Chart, Burning, Anchored, Shot],
        resources: [Wind, Score, Dice, Rosters],
        states: [Weather],
        events: [Sunk],
        observers: [take_hit],
        schedules: [Tick],
    }
}

fn new_ship(number: u32, navy: Navy) -> (Name, Navy, Position, Velocity, Hull, Guns) {
    const NAMES: [&str; 7] = ["Albatross", "Petrel", "Tern", "Gannet", "Skua", "Fulmar", "Shearwater"];
    let mut dice = Dice(u64::from(number).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let at = Position { x: (navy as usize * 800 + dice.below(200)) as f32, y: dice.below(1000) as f32 };
    let (name, full) = (format!("{} {number}", NAMES[dice.below(NAMES.len())]), 100 + 50 * dice.below(4) as i32);
    let guns = Guns { reload: dice.below(120) as u32, target: None };
    (Name(name), navy, at, Velocity::default(), Hull { left: full, full }, guns)
}

pub fn launch(ships: u32) -> Sea {
    let mut sea = Sea::default();
    for (navy, colour) in [(Navy::Red, "Red"), (Navy::Blue, "Blue")] {
        let admiralty = sea.spawn(Name(format!("{colour} navy")));
        let numbers: Vec<_> = (navy as u32..ships).step_by(2).collect();
        for (nth, numbers) in (1..).zip(numbers.chunks(SHIPS_PER_FLEET)) {
            let fleet = sea.spawn_child(admiralty, Name(format!("{colour} fleet {nth}"))).expect("the navy is alive");
            let members = sea.spawn_batch(numbers.iter().map(|&number| new_ship(number, navy)));
            members.iter().for_each(|&ship| sea.relate(ship, fleet, ChildOf).expect("both are alive"));
            sea.insert(members[0], Chart::default()).expect("the flagship is alive");
            sea.resource_mut::<Rosters>().0[navy as usize].extend(members);
        }
    }
    sea.resource_mut::<Score>().launched = ships;
    sea
}
