// error: `Health: Clone`
use ecs::prelude::*;

#[derive(Component, PartialEq)]
#[component(compare)]
struct Health(i32);

fn main() {}
