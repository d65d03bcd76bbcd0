// error: only a struct has fields to split
use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
#[component(split)]
enum Mood {
    Calm,
}

fn main() {}
