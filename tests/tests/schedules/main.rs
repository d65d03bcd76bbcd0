//! States, conditions, and what libraries add to a world's schedules.

mod conditions;
mod generic_libraries;
mod libraries;
mod observed_states;
mod overrides;
mod states;
mod stored_states;

use ecs::prelude::*;

/// What has run, in order.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Log(String);

#[system]
fn say<const WORD: char>(mut log: ResMut<Log>) {
    log.0.push(WORD);
}

/// What one run of `S` adds to the log.
fn said<S, W: ecs::Runs<S> + ecs::HasResource<Log>>(world: &mut W) -> String {
    world.run::<S>();
    std::mem::take(&mut world.resource_mut::<Log>().0)
}

fn load<W: ecs::Persist + Default>(save: &str) -> W {
    let mut world = W::default();
    world.load(&mut serde_json::Deserializer::from_str(save)).unwrap();
    world
}
