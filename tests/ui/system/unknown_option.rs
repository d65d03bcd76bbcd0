// error: unknown option; a system takes `parallel`
use ecs::prelude::*;

#[system(paralel)]
fn drift(_entity: Entity) {}

fn main() {}
