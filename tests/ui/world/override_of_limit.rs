// error: only the `name` and the first value can be overridden
use ecs::prelude::*;

module! { trait Input<A: Copy + Send + Sync> { events: [A] } }
world! { struct Game { include: [Input<char>], events: [#[overrides] #[limit(8)] char] } }

fn main() {}
