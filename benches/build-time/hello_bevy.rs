//! `hello_ecs.rs` on bevy_ecs.

use bevy_ecs::prelude::*;

#[derive(Component)]
struct Position(f32);
#[derive(Component)]
struct Velocity(f32);

fn integrate(mut ships: Query<(&mut Position, &Velocity)>) {
    for (mut p, v) in &mut ships {
        p.0 += v.0;
    }
}

fn main() {
    let mut world = World::new();
    let ship = world.spawn((Position(1.0), Velocity(2.0))).id();
    let mut tick = Schedule::default();
    tick.add_systems(integrate);
    tick.run(&mut world);
    println!("{}", world.get::<Position>(ship).unwrap().0);
}
