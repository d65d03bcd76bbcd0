// error: take `Single<ecs::Copied<T>>`
use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Position(f32, f32);

#[system]
fn look(_one: ecs::Single<&Position>) {}

schedule! { Tick { stage update { look } } }
world! { struct Game { components: [Position], schedules: [Tick] } }

fn main() {
    Game::default().run::<Tick>();
}
