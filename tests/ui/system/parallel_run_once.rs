// error: `parallel` splits the entities of a per-entity system
use ecs::prelude::*;

#[system(parallel)]
fn show(_score: Res<u32>) {}

fn main() {}
