// error: read it with `hook.copied(entity)`
use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Position {
    x: f32,
    y: f32,
}

fn added(hook: Hook<Game>, entity: Entity, _: &Position) {
    _ = hook.get::<Position>(entity);
}

world! { struct Game { components: [#[on_add(added)] Position] } }

fn main() {
    Game::default().spawn(Position { x: 0.0, y: 0.0 });
}
