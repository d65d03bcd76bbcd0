// error: `earn` writes `u32` and `show` reads it, in no stated order in stage `late`
use ecs::prelude::*;

#[system]
fn earn(_gold: ResMut<u32>) {}

#[system]
fn spend(_gold: ResMut<u32>) {}

#[system]
fn show(_gold: Res<u32>) {}

schedule! { Tick { stage early { earn, spend, show } stage late { earn, show } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
