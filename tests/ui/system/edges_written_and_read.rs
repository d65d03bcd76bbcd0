// error: `adopt` writes `ChildOf` and also reads it
use ecs::prelude::*;

#[system]
fn adopt(_edges: ecs::RelationsMut<ChildOf>, _tree: Relations<ChildOf>) {}

schedule! { Tick { stage update { adopt } } }
world! { struct Game { relations: [ChildOf], schedules: [Tick] } }

fn main() {}
