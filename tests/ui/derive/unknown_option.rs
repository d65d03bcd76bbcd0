// error: unknown option; a component takes
use ecs::prelude::*;

#[derive(Component)]
#[component(sparse)]
struct Frozen;

world! { struct Game { components: [Frozen] } }

fn main() {}
