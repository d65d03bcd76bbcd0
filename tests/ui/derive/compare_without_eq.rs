// error: can't compare `Health`
use ecs::prelude::*;

#[derive(Component, Clone)]
#[component(compare)]
struct Health(i32);

fn main() {}
