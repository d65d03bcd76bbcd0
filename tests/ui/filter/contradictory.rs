// error: `thaw` both requires and excludes `Frozen`
use ecs::prelude::*;

#[derive(Component)]
struct Frozen;

#[system]
#[filter(With<Frozen>, Without<Frozen>)]
fn thaw(_entity: Entity) {}

schedule! { Tick { stage update { thaw } } }
world! { struct Game { components: [Frozen], schedules: [Tick] } }

fn main() {}
