// error: `flock` writes `Position` and also reads it
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn flock(#[write] _own: &mut Position, _others: Query<&Position>) {}

schedule! { Tick { stage update { flock } } }
world! { struct Game { components: [Position], schedules: [Tick] } }

fn main() {}
