// error: bare `Changed` is ambiguous
use ecs::prelude::*;

#[derive(Component)]
struct Position;
#[derive(Component)]
struct Velocity;

#[system]
#[filter(Changed)]
fn observe(#[read] _p: &Position, #[read] _v: &Velocity) {}

schedule! { Tick { stage update { observe } } }
world! { struct Game { components: [Position, Velocity], schedules: [Tick] } }

fn main() {}
