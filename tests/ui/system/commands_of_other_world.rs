// error: the world `Game` cannot provide
use ecs::prelude::*;

#[system]
fn fire(_commands: Commands<Menu>) {}

world! { struct Menu {} }

schedule! { Tick { stage update { fire } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
