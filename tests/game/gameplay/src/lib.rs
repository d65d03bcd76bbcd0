//! Turrets that shoot raiders. It builds on the physics library, and does not know the final world.

#![forbid(unsafe_code)]

use ecs::prelude::*;
use ecs_physics::{Collider, Contact, Motion, Physics, Position, Velocity};

/// The hits that an entity can still take.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Health(pub u32);

/// The points for destroying an entity.
#[derive(Component, Clone, Copy, Debug)]
pub struct Bounty(pub u32);

/// Fires along the x axis while a raider is in its lane.
#[derive(Component, Clone, Copy, Debug)]
#[component(requires(Position))]
pub struct Turret {
    /// The steps from one shot to the next.
    pub period: u32,
}

/// A shot in flight.
#[derive(Component, Clone, Copy, Debug)]
pub struct Bullet;

/// Keeps a turret from firing.
#[derive(Component, Clone)]
struct Reloading(u32);

/// The sum of the bounties so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score(pub u32);

/// What the program around the game may want to play a sound for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// This bullet was fired.
    Shot(Entity),
    /// This entity was destroyed.
    Destroyed(Entity),
}

/// An enemy that walks towards the turrets.
#[derive(Bundle)]
pub struct Raider {
    body: (Position, Velocity, Collider),
    health: Health,
    bounty: Bounty,
}

impl Raider {
    /// A raider that is worth ten points for each hit that it can take.
    #[must_use]
    pub fn new(at: Position, health: u32) -> Self {
        Self { body: (at, Velocity(-0.25, 0.0), Collider(0.5)), health: Health(health), bounty: Bounty(10 * health) }
    }
}

module! {
    /// All that a world needs to run [`Combat`], physics included.
    pub trait Gameplay {
        include: [Physics],
        components: [Health, Bounty, Turret, Bullet, Reloading],
        resources: [Score],
        events: [#[external] Cue],
    }
}

#[system]
#[filter(Without<Reloading>)]
fn fire<W: Gameplay>(
    entity: Entity,
    #[read] turret: &Turret,
    #[read] at: &Position,
    targets: Query<&Position, With<Health>>,
    mut spawner: Spawner<W>,
    mut commands: Commands<W>,
    mut cues: EventWriter<Cue>,
) {
    if targets.iter().any(|target| target.0 > at.0 && (target.1 - at.1).abs() < 0.5) {
        cues.send(Cue::Shot(spawner.spawn((Bullet, *at, Velocity(1.0, 0.0), Collider(0.25)))));
        if turret.period > 1 {
            commands.insert(entity, Reloading(turret.period - 1));
        }
    }
}

#[system]
fn reload<W: Gameplay>(entity: Entity, #[write] reloading: &mut Reloading, mut commands: Commands<W>) {
    reloading.0 -= 1;
    if reloading.0 == 0 {
        commands.remove::<Reloading>(entity);
    }
}

#[system]
fn hit<W: Gameplay>(
    mut contacts: EventReader<Contact>,
    bullets: Query<Entity, With<Bullet>>,
    mut targets: Query<&mut Health>,
    mut commands: Commands<W>,
) {
    for contact in contacts.read().filter(|contact| bullets.contains(contact.body)) {
        if let Some(health) = targets.get_mut(contact.other) {
            health.0 = health.0.saturating_sub(1);
            commands.despawn(contact.body);
        }
    }
}

#[system]
#[filter(Changed<Health>)]
fn reap<W: Gameplay>(
    entity: Entity,
    #[read] health: &Health,
    #[read] bounty: Option<&Bounty>,
    mut score: ResMut<Score>,
    mut commands: Commands<W>,
    mut cues: EventWriter<Cue>,
) {
    if health.0 == 0 {
        score.0 += bounty.map_or(0, |bounty| bounty.0);
        cues.send(Cue::Destroyed(entity));
        commands.despawn(entity);
    }
}

schedule! {
    /// One step of the game, movement included.
    pub set Combat { Motion -> (fire, hit if event_pending::<Contact> -> reap), reload }
}

#[cfg(test)]
mod tests {
    use super::*;

    schedule! { Step { stage only { Combat } } }
    world! { struct Range { include: [Gameplay], schedules: [Step] } }

    #[test]
    fn a_turret_fires_once_per_period_and_only_along_its_lane() {
        let mut range = Range::default();
        range.spawn_batch([0.0, 5.0].map(|lane| (Turret { period: 3 }, Position(0.0, lane))));
        range.spawn(Raider::new(Position(90.0, 0.0), 1));
        let shots = [(); 7].map(|()| {
            range.run::<Step>();
            range.drain::<Cue>().count()
        });
        assert_eq!(shots, [1, 0, 0, 1, 0, 0, 1]);
    }

    #[test]
    fn a_raider_falls_to_its_last_hit_and_pays_its_bounty() {
        let mut range = Range::default();
        range.spawn(Turret { period: 10 });
        let raider = range.spawn(Raider::new(Position(10.0, 0.0), 2));
        (0..10).for_each(|_| range.run::<Step>());
        assert_eq!((range.get(raider), range.resource()), (Some(&Health(1)), &Score(0)));
        (0..10).for_each(|_| range.run::<Step>());
        assert_eq!((range.len(), range.resource()), (1, &Score(20)));
        assert_eq!(range.drain().last(), Some(Cue::Destroyed(raider)));
    }
}
