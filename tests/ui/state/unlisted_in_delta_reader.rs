// error: the world `Game` does not list the component `Secret`
use ecs::prelude::*;

#[derive(Component)]
struct Secret;

world! { struct Game {} }

fn main() {
    ecs::DeltaReader::<Game>::default().include_component::<Secret>(false);
}
