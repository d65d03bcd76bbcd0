// error: `Params` cannot skip its system
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

#[system]
fn reset(_game: &mut Game, _params: ecs::Params<Game, ecs::Single<&Health>>) {}

schedule! { Tick { stage update { reset } } }
world! { struct Game { components: [Health], schedules: [Tick] } }

fn main() {}
