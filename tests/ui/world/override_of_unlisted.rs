// error: the world `Game` does not list the resource `Gravity`
use ecs::prelude::*;

#[derive(Default)]
struct Gravity(f32);

module! { trait Physics { resources: [Gravity] } }
world! { struct Game { resources: [#[overrides] Gravity = Gravity(2.0)] } }

fn main() {}
