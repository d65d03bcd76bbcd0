// error: `some` writes `B` and `rest` writes it
use ecs::prelude::*;

#[derive(Component)]
struct A;
#[derive(Component)]
struct B;

#[system]
fn some(#[read] _a: Option<&A>, #[write] _b: &mut B) {}

#[system]
#[filter(Without<A>)]
fn rest(#[write] _b: &mut B) {}

schedule! { Tick { stage update { some, rest } } }
world! { struct Game { components: [A, B], schedules: [Tick] } }

fn main() {}
