// error: `steer` writes `Velocity` and `integrate` reads it, in no stated order in stage `update`
use ecs::prelude::*;

#[derive(Component)]
struct Velocity;

#[system]
fn steer(#[write] _v: &mut Velocity) {}

#[system]
fn integrate(#[read] _v: &Velocity) {}

schedule! { Tick { stage update { steer, integrate } } }
world! { struct Game { components: [Velocity], schedules: [Tick] } }

fn main() {
    Game::default().run::<Tick>();
}
