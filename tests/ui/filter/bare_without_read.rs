// error: bare `Added` means the one `#[read]` component
use ecs::prelude::*;

#[system]
#[filter(Added)]
fn greet(_entity: Entity) {}

fn main() {}
