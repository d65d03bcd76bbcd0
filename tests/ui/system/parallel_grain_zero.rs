// error: `grain` must be 1 or more
use ecs::prelude::*;

#[system(parallel(grain = 0))]
fn think(_entity: Entity) {}

schedule! { Tick { stage update { think } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
