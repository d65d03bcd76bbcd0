//! What several topics share.

use ecs::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A resource in which systems note what they saw.
#[derive(Clone, Debug)]
pub struct Log<T>(pub Vec<T>);

impl<T> Default for Log<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// Empties a world's log and returns what it held.
pub fn take_log<T>(world: &mut (impl World + ecs::HasResource<Log<T>>)) -> Vec<T> {
    std::mem::take(&mut world.resource_mut::<Log<T>>().0)
}

/// The message of the panic that `action` must raise.
#[track_caller]
pub fn panic_of(action: impl FnOnce()) -> String {
    let payload = catch_unwind(AssertUnwindSafe(action)).expect_err("there was no panic");
    payload.downcast::<String>().map_or_else(|other| other.downcast::<&str>().unwrap().to_string(), |text| *text)
}

/// A pool whose threads are named `pool-0`, `pool-1` and so on.
pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|at| format!("pool-{at}")).build().unwrap()
}
