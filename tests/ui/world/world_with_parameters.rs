// error: a world takes no parameters
use ecs::prelude::*;

world! { struct Game<A> { events: [A] } }

fn main() {}
