// error: a stage takes only `#[fused]`
use ecs::prelude::*;

schedule! { Tick { #[fuse] stage update {} } }

fn main() {}
