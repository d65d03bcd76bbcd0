// error: `split` writes `B` and also writes it
use ecs::prelude::*;

#[derive(Component)]
struct A;
#[derive(Component)]
struct B;

#[system]
fn split(_some: Query<(Option<&A>, &mut B)>, _rest: Query<&mut B, Without<A>>) {}

schedule! { Tick { stage update { split } } }
world! { struct Game { components: [A, B], schedules: [Tick] } }

fn main() {}
