// error: `&mut WorldMut<'_, Game>` is not a world
use ecs::prelude::*;

schedule! { Tick { stage update { nest } } }
world! { struct Game { schedules: [Tick] } }

#[system]
fn nest(mut commands: Commands<Game>) {
    commands.queue(|world| world.run::<Tick>());
}

fn main() {}
