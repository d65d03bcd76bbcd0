// error: `Input` has the parameters `<A>`
use ecs::prelude::*;

module! { trait Input<A: Copy + Send + Sync> { events: [A] } }
world! { struct Game { include: [Input] } }

fn main() {}
