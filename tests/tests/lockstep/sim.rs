//! A small simulation that keeps every kind of state, in worlds that list it in several ways.

use crate::formats::Dice;
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(versioned, stamped)]
pub struct Body {
    #[component(track)]
    pub position: glam::Vec2,
    #[component(track)]
    pub heading: f32,
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speed(pub f32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(compare)]
pub struct Health(pub i32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label(pub String);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Burning;

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shield(pub u8);

#[derive(Relation, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hates(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Died(pub Entity);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ping;

/// A hash of all that the observers were told, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace(pub u32);

impl Trace {
    fn note(&mut self, what: u64) {
        self.0 = (self.0 ^ (what ^ what >> 29) as u32).wrapping_mul(0x0100_0193).rotate_left(5);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wind(pub f32);

/// What a view was told.
#[derive(Debug, Default, PartialEq)]
pub struct Screen {
    pub drawn: Vec<Entity>,
    pub erased: Vec<Entity>,
    pub deaths: Vec<Entity>,
    pub linked: Vec<(Entity, Entity)>,
    pub unlinked: Vec<(Entity, Entity)>,
    pub wind_changed: bool,
    pub frames: u32,
}

module! {
    pub trait Units {
        components: [Body, Speed, Health, #[name("name")] Label, Burning],
        resources: [Trace, Wind],
        events: [#[external] Died, #[limit(2)] Ping],
        relations: [Hates],
        include: [ecs::Hierarchy],
    }
}

pub fn unit(n: u32) -> (Body, Speed, Health) {
    let body = Body { position: glam::Vec2::new(n as f32, 0.5), heading: 0.0 };
    (body, Speed((n % 3) as f32), Health(3 + (n % 7) as i32))
}

#[system(parallel)]
pub fn travel(#[write] body: &mut Body, #[read] speed: &Speed, wind: Res<Wind>) {
    body.position.x += speed.0 * (1.0 + wind.0);
    body.heading += 0.25;
}

#[system]
#[filter(With<Burning>)]
pub fn burn(#[write] health: &mut Health) {
    health.0 = health.0.saturating_sub(1);
}

#[system]
#[filter(Changed)]
pub fn reap<W: Units>(entity: Entity, #[read] health: &Health, mut commands: Commands<W>, mut died: EventWriter<Died>) {
    if health.0 <= 0 {
        commands.despawn(entity);
        died.send(Died(entity));
    }
}

#[system(name = "recruiter")]
pub fn recruit<W: Units>(
    mut count: Local<u32>,
    mut last: Local<Option<Entity>>,
    mut spawner: Spawner<W>,
    mut commands: Commands<W>,
    mut pings: EventWriter<Ping>,
) {
    *count = count.wrapping_add(1);
    let recruit = spawner.spawn((unit(*count), Burning));
    let banner = spawner.spawn(Label(format!("banner {}", *count)));
    commands.relate(banner, recruit, ChildOf);
    if let Some(last) = last.replace(recruit) {
        commands.relate(recruit, last, Hates(*count));
    }
    pings.send(Ping);
}

#[system]
pub fn sight(
    moved: Query<Entity, Changed<field!(Body.position)>>,
    hurt: Query<Entity, Changed<Health>>,
    named: Query<Entity, Added<Label>>,
    history: History<Body>,
    wind: Res<Wind>,
    mut trace: ResMut<Trace>,
) {
    for entity in moved.iter().chain(hurt.iter()).chain(named.iter()) {
        trace.note(entity.to_bits());
        trace.note(
            history.version(entity).unwrap_or(0).wrapping_mul(1000).wrapping_add(history.stamp(entity).unwrap_or(0)),
        );
    }
    trace.note(wind.is_changed().into());
}

#[system]
pub fn mourn(
    mut died: EventReader<Died>,
    mut pings: EventReader<Ping>,
    mut doused: Removed<Burning>,
    mut grudges: AddedEdges<Hates>,
    mut settled: RemovedEdges<Hates>,
    mut trace: ResMut<Trace>,
) {
    trace.note(pings.missed().wrapping_mul(10).wrapping_add(pings.read().count() as u64));
    died.read().for_each(|died| trace.note(died.0.to_bits()));
    doused.read().for_each(|(entity, last)| trace.note(entity.to_bits().wrapping_add(last.is_some().into())));
    grudges.read().for_each(|(source, _)| trace.note(source.to_bits()));
    settled.read().for_each(|(_, _, hates)| trace.note(hates.0.into()));
}

#[system]
fn draw(
    mut screen: Ctx<Screen>,
    bodies: Query<Entity, Changed<Body>>,
    mut gone: Removed<Body>,
    mut died: EventReader<Died>,
    mut frames: Local<u32>,
    wind: Res<Wind>,
) {
    *frames += 1;
    screen.drawn = bodies.iter().collect();
    screen.erased = gone.read().map(|(entity, _)| entity).collect();
    screen.deaths = died.read().map(|died| died.0).collect();
    (screen.frames, screen.wind_changed) = (*frames, wind.is_changed());
}

#[system]
fn draw_edges(mut screen: Ctx<Screen>, mut added: AddedEdges<Hates>, mut removed: RemovedEdges<Hates>) {
    screen.linked = added.read().collect();
    screen.unlinked = removed.read().map(|(source, target, _)| (source, target)).collect();
}

schedule! {
    pub Tick {
        stage update { travel, burn -> reap, recruit }
        stage observe in order { sight if every::<3>, mourn if every::<4> }
    }
    pub Draw { stage draw in order { draw, draw_edges } }
}

world! {
    #[derive(Clone)]
    pub struct Game { include: [Units], schedules: [Tick], views: [Draw] }
}

world! {
    pub struct Packed { include: [Units], groups: [(Body, Speed)], sectors: [(Health, Label)], schedules: [Tick] }
}

world! {
    pub struct Extended { components: [Shield], include: [ecs::Hierarchy, Units], schedules: [Tick] }
}

/// Spawns `count` units, of which every third burns.
pub fn populate<W: Units>(world: &mut W, count: u32) -> Vec<Entity> {
    let units = world.spawn_batch((0..count).map(unit));
    units.iter().step_by(3).for_each(|&unit| world.insert(unit, Burning).unwrap());
    units
}

pub fn advance<W: ecs::Runs<Tick>>(world: &mut W, ticks: u32) {
    (0..ticks).for_each(|_| world.run::<Tick>());
}

/// A world of `count` units after `ticks` ticks.
pub fn played<W: Units + ecs::Runs<Tick> + Default>(count: u32, ticks: u32) -> W {
    let mut world = W::default();
    populate(&mut world, count);
    advance(&mut world, ticks);
    world
}

pub fn redraw(game: &mut Game) -> Screen {
    let mut screen = Screen::default();
    game.run_with::<Draw>(&mut screen);
    screen
}

/// Every living entity with its components and edges, read through the ordinary interface.
pub fn listing<W: Units>(world: &W) -> Vec<String> {
    let mut entities: Vec<Entity> = world.query::<Entity>().iter().collect();
    entities.sort();
    let describe = |entity: Entity| {
        let values = (world.get::<Body>(entity), world.get::<Speed>(entity), world.get::<Health>(entity));
        let rest = (world.get::<Label>(entity), world.has::<Burning>(entity));
        let hates = world.relations::<Hates>();
        let edges: Vec<_> = hates.targets(entity).collect();
        let haters: Vec<_> = hates.sources(entity).collect();
        let children: Vec<_> = world.relations::<ChildOf>().sources(entity).collect();
        format!("{entity} {values:?} {rest:?} {edges:?} {haters:?} {children:?}")
    };
    entities.into_iter().map(describe).collect()
}

/// Makes one change from outside, which the dice choose. Those that the world refuses do nothing.
pub fn meddle<W: Units>(world: &mut W, dice: &mut Dice) {
    let entities: Vec<Entity> = world.query::<Entity>().iter().collect();
    if entities.is_empty() {
        return drop(populate(world, 5));
    }
    let [a, b] = [(); 2].map(|()| entities[dice.below(entities.len())]);
    let n = dice.below(4) as u32;
    match dice.below(16) {
        0 | 1 => _ = world.despawn(a),
        2 => _ = world.spawn(unit(n)),
        3 => _ = world.spawn(()),
        4 => _ = world.insert(a, (Health(n as i32 + 1), Burning)),
        5 => _ = world.insert(a, unit(n)),
        6 => _ = world.remove::<Body>(a),
        7 => _ = world.take::<Burning>(a),
        8 => _ = world.get_mut::<Body>(a).map(|mut body| body.heading = n as f32),
        9 => _ = world.get_mut::<Body>(a).map(|mut body| body.position.y = n as f32),
        10 => _ = world.relate(a, b, Hates(n)),
        11 => _ = world.relate(a, b, ChildOf),
        12 => {
            let hated = world.relations::<Hates>().target(a);
            _ = world.unrelate::<Hates>(a, hated.unwrap_or(b));
        }
        13 => world.resource_mut::<Wind>().0 = n as f32,
        14 => world.shrink_to_fit(),
        _ => _ = world.set(a, Health(n as i32 + 1)),
    }
}

/// Plays on, with changes from outside, and returns all that can be seen at the end.
pub fn future<W: Units + ecs::Runs<Tick>>(world: &mut W, seed: u64) -> (Vec<String>, Trace, Vec<Died>, Vec<Entity>) {
    let mut dice = Dice(seed);
    for _ in 0..13 {
        (0..4).for_each(|_| meddle(world, &mut dice));
        advance(world, 1);
    }
    let order = world.query::<(Entity, &Body, &Speed)>().iter().map(|(entity, ..)| entity).collect();
    (listing(world), *world.resource::<Trace>(), world.drain::<Died>().collect(), order)
}
