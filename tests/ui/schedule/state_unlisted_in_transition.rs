// error: the world `Game` does not list the state `Phase`
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

schedule! { Tick { transition Phase {} } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
