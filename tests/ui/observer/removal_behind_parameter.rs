// error: would never run
use ecs::prelude::*;

#[derive(Component)]
struct Armor;

#[system]
fn note<E: 'static>(_cause: ecs::On<E>) {}

world! { struct Game { components: [Armor], observers: [note::<ecs::Removing<Armor>>] } }

fn main() {}
