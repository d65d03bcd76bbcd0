// error: the world `Game` does not list the component `Velocity`
use ecs::prelude::*;

#[derive(Component)]
struct Position;
#[derive(Component)]
struct Velocity;

#[system]
fn integrate(#[write] _p: &mut Position, #[read] _v: &Velocity) {}

#[system]
fn steer(#[write] _v: &mut Velocity) {}

schedule! { Tick { stage update { steer -> integrate } } }
world! { struct Game { components: [Position], schedules: [Tick] } }

fn main() {
    Game::default().run::<Tick>();
}
