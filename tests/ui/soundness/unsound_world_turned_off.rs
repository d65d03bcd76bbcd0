// error: the trait `ecs::__private::Declared` is not implemented for `Arena`
use ecs::prelude::*;

#[derive(Default)]
struct Arena {
    __store: [u64; 4],
}

world! {
    #[cfg_attr(all(), cfg_attr(all(), cfg(any())))]
    struct Arena { resources: [String] }
}

fn play(_: impl World) {}

fn main() {
    play(Arena::default());
}
