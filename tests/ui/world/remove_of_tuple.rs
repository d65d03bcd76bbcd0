// error: call `remove` or `get` once for each
use ecs::prelude::*;

#[derive(Component)]
struct Wet;
#[derive(Component)]
struct Cold;

fn dry<W: ecs::Has<(Wet, Cold)>>(world: &mut W, entity: Entity) {
    _ = world.remove::<(Wet, Cold)>(entity);
}

fn main() {}
