// error: a bundle is a struct of components
use ecs::prelude::*;

#[derive(Bundle)]
enum Unit {}

fn main() {}
