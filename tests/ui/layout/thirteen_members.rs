// error: each of the groups has from 1 to 12 members
use ecs::prelude::*;

world! { struct Game { groups: [(A, B, C, D, E, F, G, H, I, J, K, L, M)] } }

fn main() {}
