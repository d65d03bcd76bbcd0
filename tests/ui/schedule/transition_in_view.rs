// error: `transition Phase` changes the state, but a view only reads
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

schedule! { Tick { transition Phase {} } }
world! { struct Game { states: [Phase], views: [Tick] } }

fn main() {}
