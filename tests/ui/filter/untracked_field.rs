// error: `Transform` has no tracked fields
use ecs::prelude::*;

#[derive(Component, Clone)]
struct Transform {
    angle: f32,
}

#[system]
fn look(_turned: Query<Entity, Changed<field!(Transform.angle)>>) {}

schedule! { Tick { stage update { look } } }
world! { struct Game { components: [Transform], schedules: [Tick] } }

fn main() {}
