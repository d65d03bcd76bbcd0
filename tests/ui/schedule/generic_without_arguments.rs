// error: missing generics
use ecs::prelude::*;

#[system]
fn show<R>(_value: Res<R>) {}

schedule! { Tick { stage update { show } } }
world! { struct Game { resources: [u32], schedules: [Tick] } }

fn main() {}
