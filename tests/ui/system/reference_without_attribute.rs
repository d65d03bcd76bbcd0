// error: `drift` takes `&Position` without an attribute
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn drift(_p: &Position) {}

schedule! { Tick { stage update { drift } } }
world! { struct Game { components: [Position], schedules: [Tick] } }

fn main() {}
