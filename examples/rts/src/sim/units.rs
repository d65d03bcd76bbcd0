//! What a unit is made of.

use super::{Filed, Sight, Vec2};
use ecs::prelude::*;
use serde::Serialize;

/// Where a unit stands and looks. The fields are tracked apart, so a filter can name either.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Transform {
    /// A point on an open tile.
    #[component(track)]
    pub position: Vec2,
    /// A direction of length 1.
    #[component(track)]
    pub facing: Vec2,
}

/// A unit's side. As a number, it is the player's handle in ggrs.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Army {
    /// Starts on the left.
    Red,
    /// Starts on the right.
    Blue,
}

impl Army {
    /// In the order of their numbers.
    pub const BOTH: [Self; 2] = [Self::Red, Self::Blue];

    /// The other one.
    pub fn enemy(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

/// A unit dies when this reaches 0.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Health(pub u8);

/// The nearest enemy in sight, and where it stood when the tick began.
#[derive(Component, Clone, Copy, Debug, Default, Serialize)]
pub struct Target(pub Option<(Entity, Vec2)>);

/// A push away from close friends.
#[derive(Component, Clone, Copy, Debug, Default, Serialize)]
pub struct Crowding(pub Vec2);

/// A unit's gun.
#[derive(Component, Clone, Copy, Debug, Default, Serialize)]
pub struct Weapon {
    /// The ticks until it can fire.
    pub reload: u8,
}

/// A shot, for as long as it is drawn. Its damage is done at once.
#[derive(Component, Clone, Copy, Debug, Serialize)]
pub struct Tracer {
    /// The gun.
    pub from: Vec2,
    /// The target.
    pub to: Vec2,
}

/// Where a unit died.
#[derive(Component, Clone, Copy, Debug, Serialize)]
pub struct Wreck(pub Vec2);

/// The ticks until a tracer or a wreck is gone.
#[derive(Component, Clone, Copy, Debug, Serialize)]
pub struct Fading(pub u16);

/// A soldier at full health. The next upkeep gives it its sight and its place in the grid.
pub fn soldier(army: Army, position: Vec2) -> (Transform, Army, Health, Target, Crowding, Weapon, Sight, Filed) {
    let facing = Vec2::new(if army == Army::Red { 1.0 } else { -1.0 }, 0.0);
    let transform = Transform { position, facing };
    (
        transform,
        army,
        Health(8),
        Target(None),
        Crowding::default(),
        Weapon::default(),
        Sight::default(),
        Filed::default(),
    )
}
