// error: `Hunts` is not a relation
use ecs::prelude::*;

#[derive(Component)]
struct Hunts;

#[system]
fn chase(#[edge] _edge: &Hunts) {}

fn main() {}
