// error: `Phase` is a state, which only a transition changes; call `set_state`
use ecs::prelude::*;

#[derive(PartialEq, Default)]
struct Phase(u32);

#[system]
fn skip(mut commands: Commands<Game>) {
    commands.queue(|world| world.resource_mut::<Phase>().0 += 1);
}

schedule! { Tick { stage update { skip } } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {
    Game::default().run::<Tick>();
}
