// error: only a world can override an entry
use ecs::prelude::*;

#[derive(Default)]
struct Gravity(f32);

module! { trait Physics { resources: [Gravity] } }
module! { trait Moon { include: [Physics], resources: [#[overrides] Gravity = Gravity(2.0)] } }

fn main() {}
