// error: cannot find type `Positon`
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn drift(#[write] _p: &mut Positon) {}

schedule! { Tick { stage update { drift } } }
world! { struct Game { components: [Position], schedules: [Tick] } }

fn main() {}
