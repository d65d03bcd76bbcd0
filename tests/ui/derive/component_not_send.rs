// error: cannot be stored in a world
use ecs::prelude::*;

#[derive(Component)]
struct Sprite(std::rc::Rc<u32>);

world! { struct Game { components: [Sprite] } }

fn main() {}
