// error: does not list the component `Health`
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

#[system]
fn look(_all: Query<ecs::Present<Health>>) {}

schedule! { Tick { stage update { look } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
