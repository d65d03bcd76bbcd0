// error: `u32` is not a system parameter
use ecs::prelude::*;

#[derive(ecs::SystemParam)]
struct Army<'a> {
    gold: Res<'a, u32>,
    runs: u32,
}

fn main() {}
