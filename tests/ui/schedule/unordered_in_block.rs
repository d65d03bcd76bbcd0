// error: in no stated order in stage `enter Phase::Playing`
use ecs::prelude::*;

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
}

#[system]
fn deal(_cards: ResMut<u32>) {}

#[system]
fn shuffle(_cards: ResMut<u32>) {}

schedule! { Tick { transition Phase { enter Phase::Playing { deal, shuffle } } } }
world! { struct Game { resources: [u32], states: [Phase], schedules: [Tick] } }

fn main() {}
