// error: escapes
use ecs::prelude::*;

#[system]
fn keep(mut events: EventReader<u32>, mut kept: Ctx<Vec<&'static u32>>) {
    kept.extend(events.read());
}

fn main() {}
