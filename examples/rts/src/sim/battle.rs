//! The rules: aim, move, shoot and die.

use super::orders::Orders;
use super::{
    Army, Crowding, Fading, Filed, Game, Grid, Health, Sight, Target, Terrain, Tracer, Transform, Vec2, Weapon, Wreck,
};
use ecs::Index;
use ecs::prelude::*;
use serde::Serialize;

/// Tiles per tick.
const SPEED: f32 = 0.15;
/// The tangent of the angle that a unit turns in a tick.
const TURN: f32 = 0.2;
/// The cosine of the angle within which a unit counts as facing something.
const ALIGNED: f32 = 0.97;
/// The distance that marching units try to keep from their own side.
const SPACING: f32 = 1.5;
/// How near to the rally point is near enough.
const ARRIVED: f32 = 3.0;
const RANGE: f32 = 5.5;
const RELOAD: u8 = 8;

/// A shot has struck this unit.
#[derive(Clone, Serialize)]
pub(crate) struct Hit(Entity);

#[system(parallel)]
fn aim(
    #[read] transform: &Transform,
    #[read] army: &Army,
    #[read] sight: &Sight,
    #[write] target: &mut Target,
    grid: Res<Grid>,
    filed: Index<Filed>,
    units: Query<(Entity, &Transform)>,
) {
    let enemies = units.iter_many(grid.near(filed, army.enemy(), transform.position, Sight::RADIUS as f32 + 1.0));
    let seen = enemies.map(|(enemy, theirs)| (enemy, theirs.position)).filter(|(_, place)| sight.sees(place.tile()));
    let distance = |place: Vec2| (place - transform.position).length();
    target.0 = seen.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
}

/// The index's fixed order makes this sum of floats repeatable.
#[system(parallel)]
fn jostle(
    #[read] transform: &Transform,
    #[read] army: &Army,
    #[write] crowding: &mut Crowding,
    grid: Res<Grid>,
    filed: Index<Filed>,
    units: Query<&Transform>,
) {
    let friends = units.iter_many(grid.near(filed, *army, transform.position, SPACING));
    let offsets = friends.map(|friend| transform.position - friend.position);
    let pushes = offsets.map(|away| away.unit() * (2.0 * (SPACING - away.length()).max(0.0)));
    crowding.0 = pushes.fold(Vec2::default(), |sum, push| sum + push);
}

/// A unit with an enemy in range only turns. Any other goes for its target, or the rally point.
#[system(parallel)]
fn steer(
    #[write] mut transform: Mut<Transform>,
    #[read] army: &Army,
    #[read] target: &Target,
    #[read] crowding: &Crowding,
    orders: Res<Orders>,
    terrain: Res<Terrain>,
) {
    let here = transform.position;
    let (goal, near_enough) = match (target.0, orders.0[*army as usize].goal(&terrain)) {
        (Some((_, enemy)), _) => (enemy, RANGE),
        (None, Some(rally)) => (rally, ARRIVED),
        (None, None) => return,
    };
    let wanted = (goal - here).unit();
    transform.facing = turned(transform.facing, wanted);
    if (goal - here).length() <= near_enough {
        return;
    }

    let heading = wanted + crowding.0;
    let heading = if heading.length() > 1.0 { heading.unit() } else { heading };
    let away = terrain.away_from_rock(here);
    let ways = [away.map_or(heading, |away| skirting(heading, away)), away.unwrap_or_default()];
    if let Some(next) = ways.into_iter().map(|way| here + way * SPEED).find(|next| terrain.is_open(next.tile())) {
        transform.position = next;
    }
}

/// Bends a heading that leads into a rock, so that it leads round the nearer side.
fn skirting(heading: Vec2, away: Vec2) -> Vec2 {
    if heading.dot(away) >= 0.0 {
        return heading;
    }
    away.right() * if away.right().dot(heading) < 0.0 { -1.0 } else { 1.0 }
}

fn turned(facing: Vec2, wanted: Vec2) -> Vec2 {
    if facing.dot(wanted) >= ALIGNED {
        return wanted;
    }
    let turn = if facing.right().dot(wanted) < 0.0 { -TURN } else { TURN };
    (facing + facing.right() * turn).unit()
}

#[system(parallel)]
fn fire(
    #[read] transform: &Transform,
    #[read] target: &Target,
    #[write] weapon: &mut Weapon,
    mut hits: EventWriter<Hit>,
    mut commands: Commands<Game>,
) {
    weapon.reload = weapon.reload.saturating_sub(1);
    let Some((enemy, place)) = target.0 else { return };
    let line = place - transform.position;
    if weapon.reload == 0 && line.length() <= RANGE && transform.facing.dot(line) >= ALIGNED * line.length() {
        weapon.reload = RELOAD;
        hits.send(Hit(enemy));
        commands.spawn((Tracer { from: transform.position, to: place }, Fading(3)));
    }
}

#[system]
fn wound(mut hits: EventReader<Hit>, mut units: Query<&mut Health>) {
    for hit in hits.read() {
        if let Some(health) = units.get_mut(hit.0) {
            health.0 = health.0.saturating_sub(1);
        }
    }
}

#[system]
#[filter(Changed<Health>)]
fn die(entity: Entity, #[read] health: &Health, #[read] transform: &Transform, mut commands: Commands<Game>) {
    if health.0 == 0 {
        commands.despawn(entity);
        commands.spawn((Wreck(transform.position), Fading(300)));
    }
}

#[system]
fn fade(entity: Entity, #[write] fading: &mut Fading, mut commands: Commands<Game>) {
    fading.0 = fading.0.saturating_sub(1);
    if fading.0 == 0 {
        commands.despawn(entity);
    }
}

schedule! {
    pub(crate) Battle {
        stage battle { (aim, jostle) -> steer -> fire -> wound -> die, fade }
    }
}
