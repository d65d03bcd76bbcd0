// error: the world `Game` does not list the schedule `Tick`
use ecs::prelude::*;

schedule! { Tick { stage update {} } }
world! { struct Game {} }

fn main() {
    Game::default().run::<Tick>();
}
