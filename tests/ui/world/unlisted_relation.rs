// error: the world `Game` does not list the relation
use ecs::prelude::*;

#[system]
fn follow(#[edge] _edge: &ChildOf) {}

schedule! { Tick { stage update { follow } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
