// error: cannot be shared between the threads
use ecs::prelude::*;

#[system(parallel)]
fn count(_entity: Entity, _total: Local<u32>) {}

fn main() {}
