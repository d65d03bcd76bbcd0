// error: `Fake` is not a world
use ecs::prelude::*;

struct Fake;

impl World for Fake {}

fn main() {}
