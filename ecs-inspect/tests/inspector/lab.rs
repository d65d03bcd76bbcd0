//! A small world with something of everything, whose numbers are easy to foretell.

use ecs::{NextState, On, prelude::*};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Name(pub String);

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(split)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Velocity(pub f32);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(versioned, stamped)]
pub struct Health(pub u8);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Frozen;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Cargo(pub [u64; 32]);

#[derive(Relation, Clone, Serialize, Deserialize)]
pub struct Likes(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    Day,
    Night,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub nights: u32,
    pub wounds: u32,
    pub seed: u64,
}

/// Nothing reads it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Hurt {
    pub left: u8,
}

struct Sting(Entity);

#[system]
fn slow(#[write] velocity: &mut Velocity) {
    velocity.0 = velocity.0.min(100.0);
}

#[system]
#[filter(Without<Frozen>)]
fn advance(#[write] position: &mut Position, #[read] velocity: &Velocity) {
    position.x += velocity.0;
}

#[system]
fn sting(all: Query<Entity, With<Health>>, mut commands: Commands<Lab>) {
    all.iter().take(1).for_each(|first| commands.trigger(Sting(first)));
}

#[system]
fn wound(sting: On<Sting>, mut all: Query<&mut Health>) {
    all.get_mut(sting.0).into_iter().for_each(|health| health.0 = health.0.wrapping_sub(1));
}

#[system]
#[filter(Changed)]
fn cry(#[read] health: &Health, mut tally: ResMut<Tally>, mut hurt: EventWriter<Hurt>) {
    tally.wounds += 1;
    hurt.send(Hurt { left: health.0 });
}

#[system]
fn dusk(mut tally: ResMut<Tally>) {
    tally.nights += 1;
}

#[system]
fn wake(mut next: NextState<Phase>) {
    next.set(Phase::Day);
}

schedule! {
    pub Tick {
        transition Phase { enter Phase::Night { dusk } }
        #[fused] stage motion if in_state(Phase::Day) { slow -> advance }
        stage harm { sting if every::<5>, wake if every::<100_000> }
        stage report { cry }
    }
}

world! {
    #[derive(Clone)]
    pub struct Lab {
        include: [ecs::Hierarchy],
        components: [Name, Position, Velocity, Health, Frozen, Cargo],
        resources: [Tally = Tally { seed: u64::MAX - 1, ..Tally::default() }],
        states: [Phase],
        events: [Hurt],
        relations: [Likes],
        observers: [wound],
        schedules: [Tick],
    }
}

pub const MARKUP: &str = "<img src=x onerror=\"document.title='run'\"><b>bold</b>";

/// Ada, Bob and Cy move by 1, 2 and 3 in each tick. Ada, the parent of Bob, who is that of Cy, loses health in every
/// fifth. The fourth entity has markup for a name. Then come 1,024 that stand still, of which a few have cargo.
pub fn lab() -> (Lab, Vec<Entity>) {
    let mut lab = Lab::default();
    let person =
        |(name, speed): (&str, u8)| (Name(name.into()), Position::default(), Velocity(speed.into()), Health(100));
    let mut all = lab.spawn_batch(["Ada", "Bob", "Cy"].into_iter().zip(1..).map(person));
    all.push(lab.spawn(Name(MARKUP.into())));
    all.extend(lab.spawn_batch((0..1024).map(|y| Position { x: 0.0, y: y as f32 })));
    // Reserved blocks are not thin, so the memory report has something to hint at.
    lab.reserve::<Cargo>(all.len());
    all[4..].iter().step_by(64).for_each(|&it| lab.insert(it, Cargo::default()).unwrap());
    lab.relate(all[1], all[0], ChildOf).unwrap();
    lab.relate(all[2], all[1], ChildOf).unwrap();
    lab.relate(all[0], all[2], Likes(7)).unwrap();
    (lab, all)
}
