//! Ready-made run conditions.

#![forbid(unsafe_code)]

use super::Local;
use crate::store::Res;
use crate::stream::EventReader;

/// A condition that holds on every `N`th time that it is asked: `autosave if every::<60>`.
///
/// ```
/// # use ecs::prelude::*; #[system] fn autosave(mut saves: ResMut<u32>) { *saves += 1; }
/// schedule! { Tick { stage update { autosave if every::<60> } } }
/// # world! { struct Game { resources: [u32], schedules: [Tick] } } let mut game = Game::default();
/// (0..150).for_each(|_| game.run::<Tick>());
/// assert_eq!(*game.resource::<u32>(), 2);
/// ```
#[ecs_macros::system]
pub fn every<const N: u32>(mut asked: Local<u32>) -> bool {
    const { assert!(N > 0, "`every::<0>` would never hold; use 1 or more") };
    *asked = (*asked % N + 1) % N;
    *asked == 0
}

/// A condition that holds the first time, and whenever `R` was written since it was last asked.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Default)] struct Width(u32); #[system] fn relayout(mut layouts: ResMut<u32>) { *layouts += 1; }
/// schedule! { Tick { stage update { relayout if resource_changed::<Width> } } }
/// # world! { struct Game { resources: [Width, u32], schedules: [Tick] } } let mut game = Game::default();
/// (0..5).for_each(|_| game.run::<Tick>()); // It holds on the first.
/// game.resource_mut::<Width>().0 = 640;
/// game.run::<Tick>();
/// assert_eq!(*game.resource::<u32>(), 2);
/// ```
#[ecs_macros::system]
#[must_use]
pub fn resource_changed<R>(resource: Res<R>) -> bool {
    resource.is_changed()
}

/// A condition that holds if an `E` was sent since it was last asked. Other readers still get it.
///
/// ```
/// # use ecs::prelude::*; struct Click; #[system] fn redraw(mut frames: ResMut<u32>) { *frames += 1; }
/// schedule! { Tick { stage update { redraw if event_pending::<Click> } } }
/// # world! { struct Game { events: [Click], resources: [u32], schedules: [Tick] } } let mut game = Game::default();
/// game.send(Click);
/// (0..5).for_each(|_| game.run::<Tick>());
/// assert_eq!(*game.resource::<u32>(), 1);
/// ```
#[ecs_macros::system]
#[must_use]
pub fn event_pending<E>(mut events: EventReader<E>) -> bool {
    events.read().count() > 0
}
