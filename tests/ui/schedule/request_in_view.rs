// error: `start` takes `NextState`, but a view only reads
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

#[system]
fn start(_next: ecs::NextState<Phase>) {}

schedule! { Tick { stage draw { start } } }
world! { struct Game { states: [Phase], views: [Tick] } }

fn main() {}
