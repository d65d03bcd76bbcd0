// error: a field of a bundle takes `#[bundle(ignore)]`
use ecs::prelude::*;

#[derive(Bundle)]
struct Recruit {
    #[bundle(skip)]
    notes: String,
}

fn main() {}
