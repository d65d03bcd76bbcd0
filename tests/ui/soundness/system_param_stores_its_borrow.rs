// error: lifetime may not live long enough
use ecs::prelude::*;

#[derive(ecs::SystemParam)]
struct Keeper<'a> {
    kept: Local<'a, Option<&'a u32>>,
}

fn main() {}
