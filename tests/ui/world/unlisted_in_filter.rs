// error: the world `Game` does not list the component `Frozen`
use ecs::prelude::*;

#[derive(Component)]
struct Frozen;

#[system]
fn count(_moving: Query<Entity, Without<Frozen>>) {}

schedule! { Tick { stage update { count } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
