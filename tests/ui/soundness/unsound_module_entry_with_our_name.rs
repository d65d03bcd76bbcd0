// error: conflicting implementations
use ecs::prelude::*;

struct __Any;

module! { trait Stock { resources: [Vec<__Any>] } }
world! { struct Shop { include: [Stock], resources: [Vec<crate::__Any>] } }

fn main() {}
