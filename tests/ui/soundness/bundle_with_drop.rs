// error: conflicting implementations of trait `ABundleCannotImplementDrop` for type `Armed`
use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
struct Fuse;

#[derive(Bundle)]
struct Armed(Fuse);

impl Drop for Armed {
    fn drop(&mut self) {
        panic!("between two components");
    }
}

fn main() {}
