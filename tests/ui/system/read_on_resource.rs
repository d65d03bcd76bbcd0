// error: `Res<u32>` needs no attribute
use ecs::prelude::*;

#[system]
fn show(#[read] _score: Res<u32>) {}

fn main() {}
