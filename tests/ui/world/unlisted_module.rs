// error: the world `Game` does not list the component `Mass`
use ecs::prelude::*;

#[derive(Component)]
struct Mass;

module! { trait Physics { components: [Mass] } }

#[system]
fn fall<W: Physics>(_commands: Commands<W>) {}

schedule! { Tick { stage update { fall } } }
world! { struct Game { schedules: [Tick] } }

fn main() {}
