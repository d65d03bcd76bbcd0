// error: a system is a free function
use ecs::prelude::*;

struct Physics;

impl Physics {
    #[system]
    fn step(&self) {}
}

fn main() {}
