// error: the resources `u32` and `u64` both have the stable name `u32`
use ecs::prelude::*;

world! { struct Game { resources: [u32, #[name("u32")] u64] } }

fn main() {
    _ = Game::default().checksum();
}
