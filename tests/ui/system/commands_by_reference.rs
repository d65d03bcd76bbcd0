// error: by value
use ecs::prelude::*;

#[system]
fn clear<W: World>(entity: Entity, commands: &mut Commands<W>) {
    commands.despawn(entity);
}

fn main() {}
