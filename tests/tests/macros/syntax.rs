//! Any way to write a function or a type.

use ecs::prelude::*;
use std::ops::AddAssign;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Point {
    x: i32,
    y: i32,
}
#[derive(Component, Clone, Copy)]
struct Step(i32);

/// Where the point (1, 2) with a step of 10 is after one run. The `i32` resource is 100.
macro_rules! moved_by {
    ($($stage:tt)*) => {{
        schedule! { Tick { stage update in order { $($stage)* } } }
        world! { struct Game { components: [Point, Step], resources: [i32 = 100], schedules: [Tick] } }
        let mut game = Game::default();
        let entity = game.spawn((Point { x: 1, y: 2 }, Step(10)));
        game.run::<Tick>();
        let point = game.get::<Point>(entity).unwrap();
        (point.x, point.y)
    }};
}

impl AddAssign<Step> for Point {
    fn add_assign(&mut self, step: Step) {
        self.x += step.0;
    }
}

#[test]
fn parameters_may_be_patterns() {
    #[system]
    fn walk(#[write] Point { x, y }: &mut Point, #[read] &Step(step): &Step, _: Entity, bonus: Res<i32>) {
        (*x, *y) = (*x + step, *y + *bonus);
    }
    assert_eq!(moved_by!(walk), (11, 102));
}

#[test]
fn generics_may_have_where_clauses_and_named_lifetimes() {
    #[system]
    fn add<'a, 'b: 'a, T, U: Component + Copy + 'b>(#[write] to: &'a mut T, #[read] by: &'b U, _: Res<'a, i32>)
    where
        T: Component + AddAssign<U> + 'a,
        &'b U: Copy,
        for<'c> &'c T: Sized,
    {
        *to += *by;
    }
    assert_eq!(moved_by!(add::<Point, Step>), (11, 2));
}

#[test]
fn type_parameters_may_be_unsized() {
    #[system]
    fn measure<T: ?Sized>(#[write] point: &mut Point) {
        point.x = std::any::type_name::<T>().len() as i32;
    }
    assert_eq!(moved_by!(measure::<str>), (3, 2));
}

#[test]
fn types_may_be_aliases() {
    type Moved<'a> = Mut<'a, Point>;
    type Steps<'w> = Query<'w, &'static Step, With<Point>>;
    type Fresh = (Added<Point>, With<Step>);
    type Id = Entity;
    #[system]
    #[filter(Fresh)]
    fn walk(#[read] id: Id, #[write] mut point: Moved, steps: Steps<'_>) {
        *point += *steps.get(id).unwrap();
    }
    assert_eq!(moved_by!(walk), (11, 2));
}

#[test]
fn paths_may_be_written_in_full() {
    #[ecs::filter(ecs::Changed)]
    #[ecs::system]
    #[ecs::filter(::ecs::With<self::Point>)]
    fn walk(_: ecs::Entity, #[write] mut point: ecs::Mut<'_, Point>, #[read] step: core::option::Option<&Step>) {
        *point += *step.unwrap();
    }
    assert_eq!(moved_by!(walk), (11, 2));
}

#[test]
fn macro_rules_may_declare_systems_and_lists_from_fragments() {
    macro_rules! mover {
        ($(#[$attribute:meta])* $visibility:vis $name:ident($role:meta, $moved:ty, $step:ty, $filter:ty) $field:ident) => {
            #[system]
            $(#[$attribute])*
            #[filter($filter)]
            $visibility fn $name(#[$role] point: $moved, #[read] step: $step) {
                point.$field += step.0;
            }
        };
    }
    macro_rules! set {
        ($name:ident: $($system:path)*) => { schedule! { set $name { $($system)->* } } };
    }
    mover!(#[inline(never)] pub right(write, &mut Point, &Step, Changed) x);
    mover!(up(write, &mut Point, &Step, With<Step>) y);
    set!(Both: right up);
    assert_eq!(moved_by!(Both), (11, 12));
}

#[test]
fn systems_may_have_the_names_of_keywords() {
    #[system]
    fn r#move(#[write] point: &mut Point) {
        point.x *= 3;
    }
    #[system]
    const fn stage(#[write] point: &mut Point) {
        point.x += 1;
    }
    #[system]
    fn set(#[write] point: &mut Point) {
        point.y = 0;
    }
    assert_eq!(moved_by!(stage -> r#move -> set), (6, 0));
}

#[test]
fn a_system_may_be_declared_in_a_generic_function() {
    fn run<T: From<(i32, i32)>>() -> T {
        #[system]
        fn flip(#[write] point: &mut Point) {
            (point.x, point.y) = (point.y, point.x);
        }
        moved_by!(flip).into()
    }
    assert_eq!(run::<[i32; 2]>(), [2, 1]);
}

#[test]
fn components_and_bundles_may_be_generic_enums_or_hold_themselves() {
    #[derive(Component, Clone, PartialEq, Debug)]
    #[component(compare)]
    struct Row<'a, T: Copy = u8, const N: usize = 2>(&'a str, [T; N])
    where
        T: Default;
    #[derive(Component, PartialEq, Debug)]
    enum Tree {
        Leaf,
        Branch(Box<Self>),
    }
    #[derive(Bundle)]
    struct Both<T, B>(T, B);
    #[derive(Bundle)]
    struct Nothing;
    world! { struct Game { components: [Row<'static>, Row<'static, i8, 1>, Tree] } }

    let mut game = Game::default();
    let entity = game.spawn(Both(Row("a", [1_u8, 2]), (Row("b", [-1_i8]), Nothing, Tree::Branch(Tree::Leaf.into()))));
    assert_eq!(game.get::<Row>(entity), Some(&Row("a", [1, 2])));
    assert_eq!(game.get::<Row<i8, 1>>(entity), Some(&Row("b", [-1])));
    assert_eq!(game.get::<Tree>(entity), Some(&Tree::Branch(Tree::Leaf.into())));
}

#[test]
fn generic_code_may_spawn_what_its_bounds_allow() {
    fn spawn_both<W: ecs::Has<T>, T: Component>(world: &mut W, one: T, more: impl Bundle<W>) -> Entity {
        world.spawn((one, more))
    }
    world! { struct Game { components: [Point, Step] } }
    let mut game = Game::default();
    let entity = spawn_both(&mut game, Step(1), (Point { x: 0, y: 0 },));
    assert!(game.has::<Step>(entity) && game.has::<Point>(entity));
}

#[test]
fn fields_of_tuple_structs_and_generic_structs_may_be_tracked() {
    #[derive(Component, Clone)]
    #[component(versioned)]
    struct Pair<T: PartialEq>(#[component(track)] T, #[component(track)] T);
    world! { struct Game { components: [Pair<u8>] } }
    let mut game = Game::default();
    let entity = game.spawn(Pair(0, 0));
    let versions =
        |game: &Game| (game.version::<field!(Pair<u8>.0)>(entity), game.version::<field!(Pair<u8>.1)>(entity));
    let before = versions(&game);
    game.get_mut::<Pair<u8>>(entity).unwrap().1 = 5;
    assert_eq!(versions(&game).0, before.0);
    assert!(versions(&game).1 > before.1);
}

#[test]
fn a_component_may_hold_a_handle_to_its_own_world() {
    #[derive(Component)]
    struct Remote(ecs::CommandSender<Game>);
    #[derive(Component)]
    struct Nested(Box<Game>);
    world! { struct Game { components: [Remote, Nested] } }
    let mut game = Game::default();
    let sender = game.command_sender();
    let entity = game.spawn((Remote(sender), Nested(Box::default())));
    let (Remote(_sender), Nested(inner)) = (game.take(entity).unwrap(), game.take(entity).unwrap());
    assert!(inner.is_empty());
}
