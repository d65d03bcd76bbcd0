// error: is not read-only
use ecs::prelude::*;

#[derive(Component)]
struct Position;

type Movable<'a> = &'a mut Position;

#[system]
fn drift(#[read] _p: Movable) {}

schedule! { Tick { stage update { drift } } }
world! { struct Game { components: [Position], schedules: [Tick] } }

fn main() {}
