// error: `Hunts` is not a relation
use ecs::prelude::*;

struct Hunts;

world! { struct Game { relations: [Hunts] } }

fn main() {}
