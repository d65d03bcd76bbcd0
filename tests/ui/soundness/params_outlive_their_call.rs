// error: lifetime may not live long enough
use ecs::prelude::*;

#[system]
fn reset(game: &mut Game, mut params: ecs::Params<Game, Local<u32>>) {
    let _kept = params.with(game, |runs| runs);
}

schedule! { Tick { stage update { reset } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
