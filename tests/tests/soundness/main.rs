//! Safe code that misbehaves on purpose. Run under a sanitizer, these also check what they cannot assert.

mod borrows;
mod faults;
mod hand_written;
mod iterators;

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The message that `action` panics with.
fn panic_message(action: impl FnOnce()) -> String {
    let payload = catch_unwind(AssertUnwindSafe(action)).expect_err("a panic");
    payload.downcast_ref::<String>().cloned().unwrap_or_else(|| (*payload.downcast::<&str>().unwrap()).to_owned())
}
