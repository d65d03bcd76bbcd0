// error: `burn` writes `Health` and `observe` observes it
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
fn burn(#[write] _h: &mut Health) {}

#[system]
#[filter(Changed<Health>)]
fn observe(_entity: Entity) {}

schedule! { Tick { stage update { burn, observe } } }
world! { struct Game { components: [Health], schedules: [Tick] } }

fn main() {}
