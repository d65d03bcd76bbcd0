//! The smallest useful program, for timing a clean build. `hello_bevy.rs` does the same.

use ecs::prelude::*;

#[derive(Component)]
struct Position(f32);
#[derive(Component)]
struct Velocity(f32);

#[system]
fn integrate(#[write] p: &mut Position, #[read] v: &Velocity) {
    p.0 += v.0;
}

schedule! { Tick { stage update { integrate } } }
world! { struct Game { components: [Position, Velocity], schedules: [Tick] } }

fn main() {
    let mut game = Game::default();
    let ship = game.spawn((Position(1.0), Velocity(2.0)));
    game.run::<Tick>();
    println!("{}", game.get::<Position>(ship).unwrap().0);
}
