//! Items, parameters and calls beyond the plain query.

mod derived;
mod disabled;
mod errors;
mod items;
mod parameters;
mod reactions;

use ecs::prelude::*;
use serde::{Deserialize, Serialize};

macro_rules! numbers {
    ($($(#[$option:meta])* $name:ident)*) => {$(
        #[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        $(#[$option])*
        struct $name(i32);
    )*};
}
numbers!(Plain Grouped Recorded #[component(split)] Split #[component(compare)] Compared);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Player;

/// The entities that a system was shown.
type Seen = Vec<Entity>;

fn take_seen(world: &mut impl ecs::HasResource<Seen>) -> Seen {
    std::mem::take(&mut *world.resource_mut::<Seen>())
}

fn reloaded<W: ecs::Persist + Default>(world: &W) -> W {
    let (bytes, mut loaded) = (postcard::to_allocvec(&world.save()).unwrap(), W::default());
    loaded.load(&mut postcard::Deserializer::from_bytes(&bytes)).unwrap();
    loaded
}
