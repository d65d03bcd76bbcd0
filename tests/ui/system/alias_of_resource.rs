// error: `tally` writes `u32` and also reads it
use ecs::prelude::*;

#[system]
fn tally(_new: ResMut<u32>, _old: Res<u32>) {}

schedule! { Tick { stage update { tally } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
