// error: add the bound `W: HasResource<u32>`
use ecs::prelude::*;

fn score<W: World>(world: &W) -> u32 {
    *world.resource::<u32>()
}

fn main() {}
