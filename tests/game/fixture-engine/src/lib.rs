//! An engine that knows `ecs` as `sim`, uses it without its prelude, and hands it on to its users.

pub use sim::{self as ecs, prelude};

/// How many ticks an entity has lived.
#[derive(sim::Component)]
pub struct Age(pub u32);

#[sim::system]
#[sim::filter(sim::With<Age>)]
fn grow(#[write] age: &mut Age) {
    age.0 += 1;
}

sim::module! {
    /// All that [`Grow`] needs.
    pub trait Ageing { components: [Age, #[cfg(false)] Absent] }
}

sim::schedule! {
    /// Ages every entity.
    pub set Grow { grow }
}
