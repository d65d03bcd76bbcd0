// error: `arm` would never run
use ecs::prelude::*;

#[derive(Component)]
struct Armor;
type Armed = Added<Armor>;

#[system]
fn arm(_new: ecs::On<Armed>) {}

world! { struct Game { components: [Armor], observers: [arm] } }

fn main() {}
