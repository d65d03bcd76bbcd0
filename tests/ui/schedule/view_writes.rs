// error: `draw` writes `Position`, but a view only reads
use ecs::prelude::*;

#[derive(Component)]
struct Position;

#[system]
fn draw(#[write] _p: &mut Position) {}

schedule! { Draw { stage draw { draw } } }
world! { struct Game { components: [Position], views: [Draw] } }

fn main() {}
