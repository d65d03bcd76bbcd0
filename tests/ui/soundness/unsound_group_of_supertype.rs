// error: mismatched types
use ecs::{GroupMut, prelude::*};

#[derive(Component)]
struct Callback<F>(F);

fn widen(group: GroupMut<'_, (Callback<fn(&str)>,)>) -> GroupMut<'_, (Callback<fn(&'static str)>,)> {
    group
}

fn main() {}
