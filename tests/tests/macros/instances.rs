//! Two mentions of a generic system are one run if their arguments are the same, and two if not.

use ecs::prelude::*;
use ecs::{QueryData, QueryFilter};
use std::any::type_name;

#[derive(Component)]
struct A;
#[derive(Component)]
struct B;
type AlsoA = A;

mod left {
    pub struct Tag;
}

mod right {
    pub struct Tag;
}

/// How many systems one run of a stage calls.
macro_rules! runs {
    ($($stage:tt)*) => {{
        schedule! { Tick { stage update in order { $($stage)* } } }
        world! { struct Game { components: [A, B], resources: [Vec<&'static str>], schedules: [Tick] } }
        let mut game = Game::default();
        game.run::<Tick>();
        game.resource::<Vec<&'static str>>().len()
    }};
}

type Log<'a> = ResMut<'a, Vec<&'static str>>;

#[system]
fn of_component<T: Component>(_: Query<&T>, mut log: Log) {
    log.push(type_name::<T>());
}

#[system]
fn of_query<D: QueryData, F: QueryFilter>(_: Query<D, F>, mut log: Log) {
    log.push(type_name::<(D, F)>());
}

#[system]
fn of_tag<T>(mut log: Log) {
    log.push(type_name::<T>());
}

#[system]
fn of_number<const N: i64>(mut log: Log) {
    log.push("number");
}

#[test]
fn components_tell_instances_apart_however_they_are_spelled() {
    assert_eq!(runs!(of_component::<A>, of_component::<B>), 2);
    assert_eq!(runs!(of_component::<A>, of_component<AlsoA>, self::of_component::<self::A>), 1);
}

#[test]
fn the_manner_of_an_access_tells_instances_apart() {
    assert_eq!(runs!(of_query<Entity, With<A>>, of_query<Entity, Without<A>>, of_query<Entity, Added<A>>), 3);
    assert_eq!(runs!(of_query<Entity, Changed<A>>, of_query<Entity, Added<A>>), 2);
    assert_eq!(runs!(of_query<&'static A, ()>, of_query<&'static mut A, ()>, of_query<Option<&'static A>, ()>), 3);
    assert_eq!(runs!(of_query<Entity, (With<A>, With<B>)>, of_query<Entity, Or<(With<A>, With<B>)>>), 2);
}

#[test]
fn types_of_one_name_from_two_modules_are_two_instances() {
    assert_eq!(runs!(of_tag::<left::Tag>, of_tag::<right::Tag>), 2);
    assert_eq!(runs!(of_tag::<left::Tag>, of_tag::<self::left::Tag>), 1);
    assert_eq!(runs!(of_tag::<left::Tag>, of_tag::<right::Tag>, of_tag::<self::right::Tag>), 2);
}

#[test]
fn const_arguments_count_by_value() {
    const THREE: i64 = 3;
    assert_eq!(runs!(of_number::<3>, of_number::<-3>), 2);
    assert_eq!(runs!(of_number::<3>, of_number::<THREE>, of_number::<{ 1 + 2 }>), 1);
}

#[test]
fn arguments_with_one_associated_type_are_two_instances() {
    trait Team {
        type Badge: Component;
    }
    impl Team for u8 {
        type Badge = A;
    }
    impl Team for u16 {
        type Badge = A;
    }
    #[system]
    fn of_team<T: Team>(_: Query<&<T as Team>::Badge>, _: Query<&T::Badge>, mut log: Log) {
        log.push(type_name::<T>());
    }
    assert_eq!(runs!(of_team::<u8>, of_team::<u16>), 2);
}

#[test]
fn the_type_of_a_local_tells_instances_apart_through_an_alias() {
    type State<'a, T> = Local<'a, T>;
    #[system]
    fn of_state<T: Default>(_: State<T>, mut log: Log) {
        log.push(type_name::<T>());
    }
    assert_eq!(runs!(of_state::<u8>, of_state::<u16>), 2);
}

#[test]
fn systems_of_one_name_from_one_macro_are_two_systems() {
    macro_rules! declare {
        ($($module:ident)*) => {$(
            mod $module {
                #[ecs::system]
                pub fn step(mut log: ecs::ResMut<Vec<&'static str>>) {
                    log.push(stringify!($module));
                }
            }
        )*};
    }
    declare!(first second);
    assert_eq!(runs!(first::step, second::step), 2);
}

#[test]
fn systems_of_one_name_from_one_file_are_two_systems() {
    mod inner {
        #[ecs::system]
        pub fn step(mut log: super::Log) {
            log.push("step");
        }
    }
    #[system]
    fn step(mut log: Log) {
        log.push("step");
    }
    use step as outer;
    {
        // Even its module is that of `outer`.
        #[system]
        fn step(mut log: Log) {
            log.push("step");
        }
        assert_eq!(runs!(inner::step, outer), 2);
        assert_eq!(runs!(step, outer, step), 2);
    }
}
