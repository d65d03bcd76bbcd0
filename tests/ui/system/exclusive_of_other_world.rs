// error: `reset` takes another world
use ecs::prelude::*;

#[system]
fn reset(_menu: &mut Menu) {}

world! { struct Menu {} }

schedule! { Tick { stage update { reset } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
