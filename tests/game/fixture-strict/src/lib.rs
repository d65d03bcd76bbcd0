//! A library without `std` and under the strictest lints, whose public systems, set and module use
//! private types. `fixture-reexported` runs it.

#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, clippy::pedantic)]
#![deny(missing_debug_implementations, rust_2018_idioms, unreachable_pub, unused_qualifications, unused_results)]

pub mod gauge;

use ecs::prelude::*;

/// How high an entity is.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(compare, versioned, stamped, requires(Speed))]
pub struct Height {
    /// Above the ground.
    #[component(track)]
    pub metres: f32,
}

/// What falls.
#[derive(Bundle, Debug)]
pub struct Body {
    /// Where it starts.
    pub height: Height,
}

/// An entity has reached the ground.
#[derive(Clone, Debug, PartialEq)]
pub struct Landed(pub Entity);

#[derive(Component, Clone, Default)]
struct Speed(f32);

#[derive(Relation, Clone)]
#[relation(one_target, acyclic)]
struct Tows;

#[derive(Clone)]
struct Gravity(f32);

#[derive(Clone, Default)]
struct Count(u32);

fn count<W: Falling>(mut hook: Hook<'_, W>, _: Entity, _: &Height) {
    hook.resource_mut::<Count>().0 += 1;
}

module! {
    /// All that [`Fall`] needs.
    pub trait Falling {
        components: [#[on_add(count)] Height, Speed],
        resources: [Gravity = Gravity(1.0), Count],
        events: [#[external] Landed],
        relations: [Tows],
    }
}

/// Public, though its parameters are not.
#[system(parallel(grain = 8))]
pub fn accelerate(#[write] speed: &mut Speed, gravity: Res<'_, Gravity>) {
    speed.0 += gravity.0;
}

#[system]
fn drop_down(#[write] mut height: Mut<'_, Height>, #[read] speed: Option<&Speed>) {
    height.metres -= speed.map_or(0.0, |speed| speed.0);
}

#[system]
fn tow(#[edge] _: &Tows, #[write] height: &mut Height, #[target] speed: &Speed) {
    height.metres -= speed.0;
}

#[system]
#[filter(Changed<field!(Height.metres)>)]
fn land<W>(entity: Entity, #[read] height: &Height, mut commands: Commands<'_, W>, mut landed: EventWriter<'_, Landed>)
where
    W: Falling,
{
    if height.metres <= 0.0 {
        commands.despawn(entity);
        landed.send(Landed(entity));
    }
}

/// Whether `N` bodies have been spawned.
#[system]
pub fn has_spawned<const N: u32>(count: Res<'_, Count>) -> bool {
    count.0 >= N
}

#[system]
fn tidy(world: &mut Sandbox) {
    world.shrink_to_fit();
}

schedule! {
    /// Moves bodies, and despawns those that land.
    pub set Fall { (accelerate -> drop_down -> tow -> land) if has_spawned::<1> }

    /// One step of a [`Sandbox`].
    pub Step { stage update { Fall -> tidy } }
}

world! {
    /// A public world of private types.
    #[derive(Clone)]
    pub struct Sandbox { include: [Falling], groups: [(Height, Speed)], schedules: [Step] }
}
