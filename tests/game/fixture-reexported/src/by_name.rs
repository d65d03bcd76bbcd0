//! The macros, imported one by one from the engine, with no prelude in scope.

use fixture_engine::ecs::{Component, World, schedule, system as step, world};

#[derive(Component)]
struct Depth(u8);

#[step]
fn sink(#[write] depth: &mut Depth, #[cfg(not(test))] _: Absent) {
    depth.0 += 1;
}

schedule! { Tick { stage update { sink } } }
world! { struct Sea { components: [Depth], schedules: [Tick] } }

#[test]
fn the_macros_need_no_prelude() {
    let mut sea = Sea::default();
    let stone = sea.spawn(Depth(1));
    sea.run::<Tick>();
    assert_eq!(sea.get::<Depth>(stone).unwrap().0, 2);
}
