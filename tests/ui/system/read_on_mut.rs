// error: `drift` has `#[read]` on `&mut Position`
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn drift(#[read] _p: &mut Position) {}

schedule! { Tick { stage update { drift } } }
world! { struct Game { components: [Position], schedules: [Tick] } }

fn main() {}
