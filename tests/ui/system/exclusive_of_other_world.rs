// error: a system takes the world `Menu`, but runs in `Game`
use ecs::prelude::*;

#[system]
fn reset(_menu: &mut Menu) {}

world! { struct Menu {} }

schedule! { Tick { stage update { reset } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
