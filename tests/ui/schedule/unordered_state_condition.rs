// error: `reset` takes the whole world and `in_state(Phase::Menu)` uses it
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

#[system]
fn advance() {}

#[system]
fn reset(_game: &mut Game) {}

schedule! { Tick { stage update { reset, advance if in_state(Phase::Menu) } } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {}
