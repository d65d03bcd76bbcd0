//! Moving circles that report when they start to touch. It knows nothing of the world that runs it.
//!
//! A world lists `include: [Physics]`, and puts the set [`Motion`] in a stage.

#![forbid(unsafe_code)]

use ecs::prelude::*;

/// Where a body is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Position(pub f32, pub f32);

/// How far a body moves in one step.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(requires(Position))]
pub struct Velocity(pub f32, pub f32);

/// The radius within which a body touches others.
#[derive(Component, Clone, Copy, Debug)]
#[component(requires(Position, Touching))]
pub struct Collider(pub f32);

/// What a collider touched in the last step. Users neither list nor spawn it.
#[derive(Component, Clone, Default)]
struct Touching(Vec<Entity>);

/// How far from the origin a body may go, on either axis, before it is despawned.
#[derive(Clone, Copy, Debug)]
pub struct Bounds(pub f32);

/// A body has started to touch another. Each of the two gets one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contact {
    /// The body that this event is for.
    pub body: Entity,
    /// What it touches.
    pub other: Entity,
}

module! {
    /// All that a world needs to run [`Motion`].
    pub trait Physics {
        components: [Position, Velocity, Collider, Touching],
        resources: [Bounds = Bounds(100.0)],
        events: [Contact],
    }
}

#[system(parallel)]
fn integrate(#[write] position: &mut Position, #[read] velocity: &Velocity) {
    position.0 += velocity.0;
    position.1 += velocity.1;
}

#[system(parallel(grain = 8))]
fn collide(
    body: Entity,
    #[read] at: &Position,
    #[read] collider: &Collider,
    #[write] touching: &mut Touching,
    bodies: Query<(Entity, &Position, &Collider)>,
    mut contacts: EventWriter<Contact>,
) {
    let before = std::mem::take(&mut touching.0);
    for (other, there, its) in &bodies {
        let (dx, dy, reach) = (there.0 - at.0, there.1 - at.1, collider.0 + its.0);
        if other != body && dx * dx + dy * dy <= reach * reach {
            touching.0.push(other);
            if !before.contains(&other) {
                contacts.send(Contact { body, other });
            }
        }
    }
}

#[system]
#[filter(Changed)]
fn cull<W: Physics>(body: Entity, #[read] at: &Position, bounds: Res<Bounds>, mut commands: Commands<W>) {
    if at.0.abs().max(at.1.abs()) > bounds.0 {
        commands.despawn(body);
    }
}

schedule! {
    /// One step: bodies move, and then contacts are sent and strays despawned.
    pub set Motion { integrate -> (collide, cull) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[system]
    fn collect(mut contacts: EventReader<Contact>, mut all: ResMut<Vec<Contact>>) {
        all.extend(contacts.read());
    }

    schedule! { Step { stage only { Motion -> collect } } }
    world! { struct Bench { include: [Physics], resources: [Vec<Contact>], schedules: [Step] } }

    #[test]
    fn a_body_that_passes_through_another_touches_it_once() {
        let mut bench = Bench::default();
        let (a, b) =
            (bench.spawn((Velocity(1.0, 0.0), Collider(1.0))), bench.spawn((Position(5.0, 0.0), Collider(1.0))));
        (0..10).for_each(|_| bench.run::<Step>());
        assert_eq!(*bench.resource::<Vec<Contact>>(), [Contact { body: a, other: b }, Contact { body: b, other: a }]);
    }

    #[test]
    fn a_body_that_leaves_the_bounds_is_despawned() {
        let mut bench = Bench::default();
        let body = bench.spawn(Velocity(0.0, -60.0));
        bench.run::<Step>();
        assert_eq!(bench.get(body), Some(&Position(0.0, -60.0)));
        bench.run::<Step>();
        assert!(!bench.contains(body));
    }
}
