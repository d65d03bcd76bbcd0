// error: there are two stages named `update`
use ecs::prelude::*;

schedule! { Tick { stage update {} stage update {} } }

fn main() {}
