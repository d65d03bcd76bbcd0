// error: name a type parameter
use ecs::prelude::*;

#[system]
fn show(_value: Res<impl Clone>) {}

fn main() {}
