// error: `Army` can have only one lifetime
use ecs::prelude::*;

#[derive(ecs::SystemParam)]
struct Army<'w, 's> {
    gold: Res<'w, u32>,
    runs: Local<'s, u32>,
}

fn main() {}
