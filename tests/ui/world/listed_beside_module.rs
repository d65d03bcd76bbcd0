// error: conflicting implementations of trait `Has<Mass>`
use ecs::prelude::*;

#[derive(Component)]
struct Mass;

module! { trait Physics { components: [Mass] } }
world! { struct Game { include: [Physics], components: [Mass] } }

fn main() {}
