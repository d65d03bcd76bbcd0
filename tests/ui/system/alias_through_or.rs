// error: `split` writes `C` and also writes it
use ecs::prelude::*;

#[derive(Component)]
struct A;
#[derive(Component)]
struct B;
#[derive(Component)]
struct C;

#[system]
fn split(_some: Query<&mut C, Or<(With<A>, With<B>)>>, _rest: Query<&mut C, Without<A>>) {}

schedule! { Tick { stage update { split } } }
world! { struct Game { components: [A, B, C], schedules: [Tick] } }

fn main() {}
