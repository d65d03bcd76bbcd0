// error: cannot be stored in a world
use ecs::prelude::*;

world! { struct Game { resources: [std::rc::Rc<u32>] } }

fn main() {}
