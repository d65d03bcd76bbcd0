// error: cannot find type `Chaged`
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
#[filter(Chaged)]
fn observe(#[read] _h: &Health) {}

schedule! { Tick { stage update { observe } } }
world! { struct Game { components: [Health], schedules: [Tick] } }

fn main() {}
