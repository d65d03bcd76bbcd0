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

mod clock {
    use ecs::prelude::*;

    #[derive(Component, Clone, PartialEq, Eq, Hash)]
    struct Hour(u32);
    #[derive(Component, Clone)]
    struct Alarm {
        #[component(track)]
        hour: u32,
    }

    #[system]
    fn strike<W: Clock>(mut hour: Local<u32>, mut commands: Commands<W>) {
        *hour += 1;
        commands.spawn((Hour(*hour % 2), Alarm { hour: *hour }));
    }

    /// How many odd hours have struck, and how many from the second on.
    #[allow(private_bounds)]
    pub fn advance<W: Clock + ecs::Runs<Strike>>(world: &mut W) -> (usize, usize) {
        world.run::<Strike>();
        (world.index::<Hour>().get(&Hour(1)).len(), world.index::<field!(Alarm.hour)>().range(2..).count())
    }

    schedule! { Strike { stage update { strike } } }
    module! {
        #[allow(private_bounds)]
        pub trait Clock { components: [Hour, Alarm], indexes: [Hour, #[ordered] field!(Alarm.hour)], schedules: [Strike] }
    }
}

#[test]
fn a_module_can_keep_its_schedules_and_indexes_private() {
    world! { #[derive(Clone)] struct Town { include: [clock::Clock] } }
    let mut town = Town::default();
    assert_eq!([(); 2].map(|()| clock::advance(&mut town)), [(1, 0), (1, 1)]);
    assert_eq!(clock::advance(&mut town.clone()), (2, 2));
}
