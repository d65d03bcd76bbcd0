// error: `Frozen` is not a filter
use ecs::prelude::*;

#[derive(Component)]
struct Frozen;

#[system]
#[filter(Frozen)]
fn thaw(_entity: Entity) {}

schedule! { Tick { stage update { thaw } } }
world! { struct Game { components: [Frozen], schedules: [Tick] } }

fn main() {}
