// error: this pattern does not show the type of its state
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

#[system]
fn advance() {}

use Phase::Menu;

schedule! { Tick { stage update { advance if in_state(Menu) } } }
world! { struct Game { states: [Phase], schedules: [Tick] } }

fn main() {}
