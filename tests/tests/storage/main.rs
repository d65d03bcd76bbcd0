//! Layouts, relations and hooks.

/// Makes each listed function, generic over a module, a test in three worlds: one with the default
/// layout, and one each with the members in a group and in a sector.
macro_rules! in_each_layout {
    ($module:ident, $members:tt, schedules: $schedules:tt, $($test:ident),* $(,)?) => {
        in_each_layout!(@blocks, {}, $module, $schedules, $($test)*);
        in_each_layout!(@group, { groups: [$members] }, $module, $schedules, $($test)*);
        in_each_layout!(@sector, { sectors: [$members] }, $module, $schedules, $($test)*);
    };
    (@$name:ident, { $($layout:tt)* }, $module:ident, $schedules:tt, $($test:ident)*) => {
        mod $name {
            use super::*;

            world! { struct Game { include: [$module], schedules: $schedules, $($layout)* } }

            $(#[test]
            fn $test() {
                super::$test::<Game>();
            })*
        }
    };
}

mod batches;
mod capacity;
mod edge_systems;
mod groups;
mod hierarchy;
mod hooks;
mod odd_types;
mod other_threads;
mod panics;
mod pins;
mod probe;
mod relations;
mod required;
mod sectors;
mod subsets;

use counted_heap as heap;

#[global_allocator]
static HEAP: heap::Counting = heap::Counting;
