//! Ready-made run conditions.

use crate::{EventReader, Local, Res};

/// A condition that holds on every `N`th time that it is asked: `autosave if every::<60>`.
#[crate::system]
pub fn every<const N: u32>(mut asked: Local<u32>) -> bool {
    const { assert!(N > 0, "`every::<0>` would never hold; use 1 or more") };
    *asked = (*asked % N + 1) % N;
    *asked == 0
}

/// A condition that holds the first time, and whenever `R` was written since it was last asked.
#[crate::system]
#[must_use]
pub fn resource_changed<R>(resource: Res<R>) -> bool {
    resource.is_changed()
}

/// A condition that holds if an `E` was sent since it was last asked. Other readers still get it.
#[crate::system]
#[must_use]
pub fn event_pending<E>(mut events: EventReader<E>) -> bool {
    events.read().count() > 0
}
