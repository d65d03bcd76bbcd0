// error: cannot be used in a system that runs once per entity
use ecs::prelude::*;

#[derive(ecs::SystemParam)]
struct Input<'a> {
    keys: EventReader<'a, char>,
}

#[system]
fn steer(_entity: Entity, _input: Input) {}

schedule! { Tick { stage update { steer } } }
world! { struct Game { events: [char], schedules: [Tick] } }

fn main() {}
