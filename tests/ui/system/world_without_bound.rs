// error: add the bound `W: World`
use ecs::prelude::*;

fn dismiss<W>(commands: &mut Commands<W>, entity: Entity) {
    Commands::despawn(commands, entity);
}

fn main() {}
