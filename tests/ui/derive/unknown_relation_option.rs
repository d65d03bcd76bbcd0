// error: unknown option; a relation takes
use ecs::prelude::*;

#[derive(Relation)]
#[relation(exclusive)]
struct Hunts;

fn main() {}
