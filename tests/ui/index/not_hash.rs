// error: an index cannot hash `Height`
use ecs::prelude::*;

#[derive(Component, Clone, PartialEq)]
struct Height(f32);

world! { struct Game { components: [Height], indexes: [Height] } }

fn main() {}
