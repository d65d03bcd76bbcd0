// error: the world `Game` does not list the component `Bullet`
use ecs::prelude::*;

#[derive(Component)]
struct Bullet;

#[system]
fn fire(mut commands: Commands<Game>) {
    commands.spawn(Bullet);
}

schedule! { Tick { stage update { fire } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
