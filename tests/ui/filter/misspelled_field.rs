// error: no field `positon` on type `TrackedFieldsOfTransform`
use ecs::prelude::*;

#[derive(Component, Clone)]
struct Transform {
    #[component(track)]
    position: f32,
}

#[system]
#[filter(Changed<field!(Transform.positon)>)]
fn look(_entity: Entity) {}

schedule! { Tick { stage update { look } } }
world! { struct Game { components: [Transform], schedules: [Tick] } }

fn main() {}
