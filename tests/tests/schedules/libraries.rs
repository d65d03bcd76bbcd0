//! Modules that own schedules.

use ecs::prelude::*;

mod physics {
    use ecs::prelude::*;

    #[derive(Component, Clone)]
    pub struct Height(pub i32);
    #[derive(Clone)]
    pub struct Gravity(pub i32);

    #[system]
    fn fall(#[write] height: &mut Height, gravity: Res<Gravity>) {
        height.0 -= gravity.0;
    }

    #[system]
    fn land<W: Physics>(entity: Entity, #[read] height: &Height, mut commands: Commands<W>) {
        if height.0 <= 0 {
            commands.despawn(entity);
        }
    }

    #[system]
    pub fn step<W: Physics + ecs::Runs<SubStep>>(world: &mut W) {
        (0..3).for_each(|_| world.run::<SubStep>());
    }

    schedule! { pub SubStep { stage forces { fall } stage contacts { land } } }
    module! { pub trait Physics { components: [Height], resources: [Gravity = Gravity(1)], schedules: [SubStep] } }
}

use physics::{Height, Physics, SubStep};

module! { trait Vehicles { include: [Physics] } }
schedule! { Tick { stage update { physics::step } } }
world! { #[derive(Clone)] struct Game { include: [Vehicles, Physics], schedules: [Tick] } }

#[test]
fn the_schedule_of_a_module_that_is_included_twice_runs_from_outside_and_from_a_system() {
    let mut game = Game::default();
    let [low, high] = [4, 10].map(|height| game.spawn(Height(height)));
    game.run::<SubStep>();
    assert_eq!(game.get::<Height>(low).unwrap().0, 3);
    game.run::<Tick>();
    assert_eq!((game.len(), game.get::<Height>(high).unwrap().0), (1, 6));
}
