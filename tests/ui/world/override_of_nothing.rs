// error: this overrides nothing
use ecs::prelude::*;

#[derive(Default)]
struct Gravity(f32);

module! { trait Physics { resources: [Gravity] } }
world! { struct Game { include: [Physics], resources: [#[overrides] Gravity] } }

fn main() {}
