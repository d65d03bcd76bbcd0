//! The player's side: the cursor, gold, and the towers that it buys.

use ecs::prelude::*;
use ecs::{DespawnOnExit, Index, On, Single};
use ecs_collisions::{Fragile, Position, Released, Sensor, Touched, Touches};
use serde::{Deserialize, Serialize};

use super::creeps::{Chilled, Creep};
use super::field::Cell;
use super::{Game, Key, Phase, Request};

const BOUNTY: u32 = 5;
const RELOAD_TICKS: u8 = 15;
/// In cells a tick.
const BOLT_SPEED: f32 = 1.2;

#[derive(Default, Serialize, Deserialize)]
pub struct Gold(pub u32);

#[derive(Component, Serialize, Deserialize)]
pub struct Cursor;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub enum Tower {
    Gun,
    Frost,
}

impl Tower {
    pub fn price(self) -> u32 {
        match self {
            Self::Gun => 20,
            Self::Frost => 15,
        }
    }
}

/// The sensor of a tower is its range, so a gun [`Touches`] the creeps that it can shoot.
#[derive(Component, Serialize, Deserialize)]
#[component(requires(Sensor = Sensor { radius: 3.5 }))]
pub struct Gun {
    reload: u8,
}

#[derive(Component, Serialize, Deserialize)]
#[component(requires(Sensor = Sensor { radius: 2.5 }))]
pub struct Frost;

#[derive(Component, Serialize, Deserialize)]
#[component(requires(Fragile, Sensor = Sensor { radius: 0.1 }))]
pub struct Bolt {
    ticks_left: u8,
}

struct Build(Tower, Cell);
struct Sell(Cell);

module! {
    pub trait Towers {
        components: [Cell, Cursor, Tower, Gun, Frost, Bolt],
        indexes: [Cell],
        resources: [Gold],
        observers: [build, sell, wound, chill, thaw],
    }
}

schedule! {
    pub set Defend { shoot, fade }
}

#[system]
pub fn equip_player(mut gold: ResMut<Gold>, mut commands: Commands<Game>) {
    gold.0 = 50;
    commands.spawn((Cursor, Cell(6, 4), DespawnOnExit(Phase::Playing)));
}

/// Orders go to observers, each of which sees what the one before did. So two keys in one tick cannot spend the same
/// gold, or build on the same cell.
#[system]
pub fn cursor_keys(mut keys: EventReader<Key>, cursor: Single<&mut Cell, With<Cursor>>, mut commands: Commands<Game>) {
    let cell = cursor.into_inner();
    for key in keys.read() {
        match key {
            Key::Up => *cell = cell.step(0, -1),
            Key::Down => *cell = cell.step(0, 1),
            Key::Left => *cell = cell.step(-1, 0),
            Key::Right => *cell = cell.step(1, 0),
            Key::Gun => commands.trigger(Build(Tower::Gun, *cell)),
            Key::Frost => commands.trigger(Build(Tower::Frost, *cell)),
            Key::Sell => commands.trigger(Sell(*cell)),
            _ => {}
        }
    }
}

/// What building and selling both need.
#[derive(ecs::SystemParam)]
struct Estate<'a> {
    gold: ResMut<'a, Gold>,
    cells: Index<'a, Cell>,
    towers: Query<'a, (Entity, &'a Tower)>,
    requests: EventWriter<'a, Request>,
}

impl Estate<'_> {
    fn tower_at(&self, cell: Cell) -> Option<(Entity, Tower)> {
        self.towers.iter_many(self.cells.get(&cell)).next().map(|(entity, tower)| (entity, *tower))
    }

    fn refuse(&mut self, reason: &str) {
        self.requests.send(Request::Say(reason.into()));
    }
}

#[system]
fn build(order: On<Build>, mut estate: Estate, mut commands: Commands<Game>) {
    let Build(tower, cell) = *order;
    if cell.is_road() {
        estate.refuse("You cannot build on the road.");
    } else if estate.tower_at(cell).is_some() {
        estate.refuse("There is a tower here already.");
    } else if estate.gold.0 < tower.price() {
        estate.refuse("You do not have enough gold.");
    } else {
        estate.gold.0 -= tower.price();
        let base = (tower, cell, cell.centre(), DespawnOnExit(Phase::Playing));
        match tower {
            Tower::Gun => commands.spawn((base, Gun { reload: 0 })),
            Tower::Frost => commands.spawn((base, Frost)),
        }
    }
}

#[system]
fn sell(order: On<Sell>, mut estate: Estate, mut commands: Commands<Game>) {
    let Some((entity, tower)) = estate.tower_at(order.0) else { return estate.refuse("There is no tower here.") };
    estate.gold.0 = estate.gold.0.saturating_add(tower.price() / 2);
    commands.despawn(entity);
}

/// Aims at the creep that has been in range for longest, which is the target of the oldest edge.
#[system]
fn shoot(
    tower: Entity,
    #[write] gun: &mut Gun,
    #[read] muzzle: &Position,
    touches: Relations<Touches>,
    positions: Query<&Position>,
    mut commands: Commands<Game>,
) {
    gun.reload = gun.reload.saturating_sub(1);
    if gun.reload == 0
        && let Some(aim) = touches.target(tower).and_then(|creep| positions.get(creep))
    {
        gun.reload = RELOAD_TICKS;
        let velocity = muzzle.towards(*aim, BOLT_SPEED);
        commands.spawn((Bolt { ticks_left: 3 }, *muzzle, velocity, DespawnOnExit(Phase::Playing)));
    }
}

#[system]
fn fade(entity: Entity, #[write] bolt: &mut Bolt, mut commands: Commands<Game>) {
    match bolt.ticks_left.checked_sub(1) {
        Some(left) => bolt.ticks_left = left,
        None => commands.despawn(entity),
    }
}

#[system]
fn wound(
    touch: On<Touched>,
    bolts: Query<(), With<Bolt>>,
    mut creeps: Query<&mut Creep>,
    mut gold: ResMut<Gold>,
    mut commands: Commands<Game>,
) {
    if bolts.contains(touch.by)
        && let Some(creep) = creeps.get_mut(touch.entity())
    {
        creep.health = creep.health.saturating_sub(1);
        if creep.health == 0 {
            gold.0 = gold.0.saturating_add(BOUNTY);
            commands.despawn(touch.entity());
        }
    }
}

#[system]
fn chill(touch: On<Touched>, frosts: Query<(), With<Frost>>, mut commands: Commands<Game>) {
    if frosts.contains(touch.by) {
        commands.insert(touch.entity(), Chilled);
    }
}

/// A creep thaws when the last frost tower lets go, because it has walked on or the tower was sold.
#[system]
fn thaw(
    release: On<Released>,
    chilled: Query<(), With<Chilled>>,
    frosts: Query<(), With<Frost>>,
    touches: Relations<Touches>,
    mut commands: Commands<Game>,
) {
    let creep = release.entity();
    if chilled.contains(creep) && !touches.sources(creep).any(|(sensor, _)| frosts.contains(sensor)) {
        commands.remove::<Chilled>(creep);
    }
}
