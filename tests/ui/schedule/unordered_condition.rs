// error: put an arrow between `score` and what `resource_changed::<u32>` guards
use ecs::prelude::*;

#[system]
fn score(_total: ResMut<u32>) {}

#[system]
fn beep() {}

schedule! { Tick { stage update { score, beep if resource_changed::<u32> } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
