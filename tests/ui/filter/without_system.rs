// error: `#[filter]` goes on a function that has `#[system]`
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[filter(Changed)]
fn observe(#[read] _h: &Health) {}

schedule! { Tick { stage update { observe } } }
world! { struct Game { components: [Health], schedules: [Tick] } }

fn main() {}
