// error: `heal` both requires and excludes `Health`
use ecs::prelude::*;

#[derive(Component)]
struct Health;

#[system]
#[filter(Without<Health>)]
fn heal(#[write] _h: &mut Health) {}

schedule! { Tick { stage update { heal } } }
world! { struct Game { components: [Health], schedules: [Tick] } }

fn main() {}
