//! Observers, commands, and the ways to make an entity.

mod bundles;
mod causes;
mod chains;
mod commands;
mod panics;
mod state;
#[path = "../behaviour/support.rs"]
mod support;
mod together;
mod trees;

/// The system and the method of each skipped command.
fn skipped(world: &impl ecs::World) -> Vec<(&'static str, &'static str)> {
    world.skipped_commands().iter().map(|it| (it.system, it.command)).collect()
}
