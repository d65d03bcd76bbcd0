// error: does not list the relation
use ecs::prelude::*;

struct Hit;

world! { struct Game { events: [#[climbs(ChildOf)] Hit] } }

fn main() {}
