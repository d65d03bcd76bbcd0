// error: this system cannot return `Result<bool, String>`
use ecs::prelude::*;

#[derive(Component)]
struct Health(i32);

#[system]
fn is_hurt(#[read] health: &Health) -> Result<bool, String> {
    Ok(health.0 < 5)
}

schedule! { Tick { stage update { is_hurt } } }
world! { struct Game { components: [Health], schedules: [Tick] } }

fn main() {}
