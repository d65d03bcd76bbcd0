// error: `every::<0>` would never hold
use ecs::prelude::*;

#[system]
fn save() {}

schedule! { Tick { stage update { save if every::<0> } } }
world! { struct Game { schedules: [Tick] } }

fn main() {
    Game::default().run::<Tick>();
}
