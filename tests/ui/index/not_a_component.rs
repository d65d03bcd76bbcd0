// error: `u32` is neither a component nor a tracked field
#[ecs::system]
fn crowd(_cells: ecs::Index<u32>) {}

fn main() {}
