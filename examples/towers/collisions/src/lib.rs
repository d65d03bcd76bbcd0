//! Moves circles in a plane, and tells a game when they collide. It knows nothing of the game.
//!
//! A world includes [`Collisions`], and its schedule includes [`Step`]. While a [`Sensor`] overlaps a [`Body`], a
//! [`Touches`] edge leads from the one to the other. [`Touched`] and [`Released`] are triggered on the body when that
//! begins and ends.

#![forbid(unsafe_code)]

use std::num::NonZeroU8;

use ecs::prelude::*;
use ecs::{On, Removing, Runs};
use serde::{Deserialize, Serialize};

/// The centre of an entity.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position(pub f32, pub f32);

/// How far an entity moves in one [`Step`].
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
#[component(requires(Position))]
pub struct Velocity(pub f32, pub f32);

/// A circle that sensors can touch.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(requires(Position))]
pub struct Body {
    /// Its size.
    pub radius: f32,
}

/// A circle that touches the bodies of other entities.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(requires(Position))]
pub struct Sensor {
    /// Its size.
    pub radius: f32,
}

/// Marks a sensor that is despawned by its first touch, as a bullet is.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Fragile;

/// An edge from a sensor to a body that it overlaps.
#[derive(Relation, Clone, Serialize, Deserialize)]
pub struct Touches;

/// Triggered on a body when a sensor begins to overlap it.
pub struct Touched {
    /// The sensor.
    pub by: Entity,
}

/// Triggered on a body, if it is still alive, when a touch has ended.
pub struct Released {
    /// The sensor, which may have been despawned.
    pub by: Entity,
}

/// Into how many parts a [`Step`] is divided. With too few, a fast sensor jumps over a small body.
#[derive(Clone, Serialize, Deserialize)]
pub struct SubSteps(pub NonZeroU8);

module! {
    /// What a world needs for collisions.
    pub trait Collisions {
        components: [Position, Velocity, Body, Sensor, Fragile],
        relations: [Touches],
        resources: [SubSteps = SubSteps(NonZeroU8::MIN)],
        observers: [shatter, let_go],
        schedules: [SubStep],
    }
}

schedule! {
    /// Moves everything by its velocity, and reports the collisions on the way.
    pub Step { stage collisions { run_sub_steps } }

    /// One part of a [`Step`]. Its observers have run before the next part begins.
    pub SubStep { stage contacts { advance -> end_touches -> begin_touches } }
}

impl Position {
    /// The length of the straight line to `other`.
    pub fn distance(self, other: Self) -> f32 {
        let (x, y) = (other.0 - self.0, other.1 - self.1);
        // Unlike `hypot`, `sqrt` gives the same bits on every platform.
        (x * x + y * y).sqrt()
    }

    /// The velocity that heads for `goal` at `speed`.
    pub fn towards(self, goal: Self, speed: f32) -> Velocity {
        let distance = self.distance(goal);
        let scale = if distance > 0.0 { speed / distance } else { 0.0 };
        Velocity((goal.0 - self.0) * scale, (goal.1 - self.1) * scale)
    }
}

#[derive(ecs::QueryData)]
struct Circle<'a> {
    entity: Entity,
    centre: &'a Position,
    body: &'a Body,
}

impl Circle<'_> {
    fn overlaps(&self, centre: Position, sensor: &Sensor) -> bool {
        self.centre.distance(centre) <= self.body.radius + sensor.radius
    }
}

#[system]
fn run_sub_steps<W: Collisions + Runs<SubStep>>(world: &mut W) {
    for _ in 0..world.resource::<SubSteps>().0.get() {
        world.run::<SubStep>();
    }
}

#[system]
fn advance(#[write] position: &mut Position, #[read] velocity: &Velocity, steps: Res<SubSteps>) {
    let steps = f32::from(steps.0.get());
    position.0 += velocity.0 / steps;
    position.1 += velocity.1 / steps;
}

/// Tests every sensor against every body. A game with thousands of each would sort them into a grid first.
#[system(parallel(grain = 4))]
fn begin_touches<W: Collisions>(
    by: Entity,
    #[read] centre: &Position,
    #[read] sensor: &Sensor,
    circles: Query<Circle>,
    touches: Relations<Touches>,
    mut commands: Commands<W>,
) {
    for body in circles.iter().filter(|circle| circle.overlaps(*centre, sensor)).map(|circle| circle.entity) {
        if body != by && touches.get(by, body).is_none() {
            // The observers of an earlier touch may have taken either side away by then, so the closure looks again.
            commands.try_queue(move |world| {
                if world.has::<Sensor>(by) && world.has::<Body>(body) {
                    world.relate(by, body, Touches)?;
                    world.trigger_on(body, Touched { by })?;
                }
                Ok(())
            });
        }
    }
}

#[system]
fn end_touches<W: Collisions>(
    by: Entity,
    #[read] centre: &Position,
    #[read] sensor: &Sensor,
    circles: Query<Circle>,
    touches: Relations<Touches>,
    mut commands: Commands<W>,
) {
    for (body, _) in touches.targets(by) {
        if !circles.get(body).is_some_and(|circle| circle.overlaps(*centre, sensor)) {
            commands.try_queue(move |world| {
                if world.unrelate::<Touches>(by, body).is_ok() {
                    world.trigger_on(body, Released { by })?;
                }
                Ok(())
            });
        }
    }
}

/// The despawn is a command, so the game's observers of the same touch still see the sensor.
#[system]
fn shatter<W: Collisions>(touch: On<Touched>, fragile: Query<(), With<Fragile>>, mut commands: Commands<W>) {
    if fragile.contains(touch.by) {
        commands.despawn(touch.by);
    }
}

/// A sensor that goes away releases its bodies.
#[system]
fn let_go<W: Collisions>(sensor: On<Removing<Sensor>>, touches: Relations<Touches>, mut commands: Commands<W>) {
    let by = sensor.entity();
    for (body, _) in touches.targets(by) {
        commands.try_queue(move |world| {
            // A despawn has removed the edge already.
            if world.relations::<Touches>().get(by, body).is_some() {
                world.unrelate::<Touches>(by, body)?;
            }
            if world.contains(body) {
                world.trigger_on(body, Released { by })?;
            }
            Ok(())
        });
    }
}
