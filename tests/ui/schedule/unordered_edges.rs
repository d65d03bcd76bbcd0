// error: `tire` writes `Hunts` and `count` reads it
use ecs::prelude::*;

#[derive(Relation)]
struct Hunts;

#[system]
fn tire(#[edge] _edge: &mut Hunts) {}

#[system]
fn count(_hunts: Relations<Hunts>) {}

schedule! { Tick { stage update { tire, count } } }
world! { struct Game { relations: [Hunts], schedules: [Tick] } }

fn main() {}
