// error: `Name: Copy` is not satisfied
use ecs::prelude::*;

#[derive(Component, Clone)]
#[component(split)]
struct Name(String);

fn main() {}
