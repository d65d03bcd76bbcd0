// error: `unsafe fn poke`
use ecs::prelude::*;

#[system]
unsafe fn poke() {}

fn main() {}
