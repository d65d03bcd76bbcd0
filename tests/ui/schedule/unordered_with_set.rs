// error: write `steer -> Motion` or `Motion -> steer`
use ecs::prelude::*;

#[derive(Component)]
struct Velocity;

#[system]
fn steer(#[write] _v: &mut Velocity) {}

#[system]
fn integrate(#[read] _v: &Velocity) {}

schedule! { set Motion { integrate } }

schedule! { Tick { stage update { steer, Motion } } }
world! { struct Game { components: [Velocity], schedules: [Tick] } }

fn main() {}
