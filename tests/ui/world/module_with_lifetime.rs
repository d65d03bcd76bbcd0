// error: only type and const parameters without a default can stand here
use ecs::prelude::*;

module! { trait Input<'a> { events: [&'a str] } }

fn main() {}
