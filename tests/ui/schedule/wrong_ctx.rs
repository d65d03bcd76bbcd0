// error: the run is not lent a `Canvas`
use ecs::prelude::*;

struct Canvas;

#[system]
fn draw(_canvas: Ctx<Canvas>) {}

schedule! { Tick { stage update { draw } } }
world! { struct Game { schedules: [Tick] } }

fn main() {
    Game::default().run_with::<Tick>(&mut 0_u32);
}
