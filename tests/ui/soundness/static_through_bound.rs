// error: escapes
use ecs::prelude::*;

#[system]
fn keep<'a: 'static>(_total: Res<'a, u32>) {}

fn main() {}
