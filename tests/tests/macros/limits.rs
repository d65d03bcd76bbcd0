//! The largest bundles, tuples and parameter lists.

use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
struct Cell<const N: usize>(usize);

macro_rules! with_cells {
    ($($name:ident $n:literal)*) => {
        #[derive(Bundle)]
        struct Row($(Cell<$n>),*);

        const FULL: Row = Row($(Cell($n)),*);

        #[system]
        #[filter($(With<Cell<$n>>),*)]
        fn sum_components($(#[read] $name: &Cell<$n>,)* mut total: ResMut<usize>) {
            *total += 0 $(+ $name.0)*;
        }

        #[system]
        fn sum_queries($($name: Query<&Cell<$n>>,)* mut total: ResMut<usize>) {
            *total += 0 $(+ $name.single().unwrap().0)*;
        }

        world! {
            struct Game {
                components: [$(Cell<$n>),*],
                resources: [usize],
                schedules: [Components, Queries],
            }
        }
    };
}
with_cells! {
    c0 0 c1 1 c2 2 c3 3 c4 4 c5 5 c6 6 c7 7 c8 8 c9 9 c10 10 c11 11 c12 12 c13 13 c14 14 c15 15
    c16 16 c17 17 c18 18 c19 19 c20 20 c21 21 c22 22 c23 23 c24 24 c25 25 c26 26 c27 27 c28 28 c29 29 c30 30 c31 31
    c32 32 c33 33 c34 34 c35 35 c36 36 c37 37 c38 38 c39 39 c40 40 c41 41 c42 42 c43 43 c44 44 c45 45 c46 46 c47 47
    c48 48 c49 49 c50 50 c51 51 c52 52 c53 53 c54 54 c55 55 c56 56 c57 57 c58 58 c59 59 c60 60 c61 61 c62 62 c63 63
}

schedule! {
    Components { stage update { sum_components } }
    Queries { stage update { sum_queries } }
}

#[test]
fn a_bundle_may_have_64_components_and_a_system_as_many_parameters() {
    let mut game = Game::default();
    game.spawn(FULL);
    game.run::<Components>();
    assert_eq!(*game.resource::<usize>(), (0..64).sum());
    game.run::<Queries>();
    assert_eq!(*game.resource::<usize>(), 2 * (0..64).sum::<usize>());
}

#[test]
fn bundles_queries_filters_and_layouts_may_have_12_members() {
    macro_rules! with_twelve {
        ($($n:tt $other:literal)*) => {
            world! {
                struct Game {
                    components: [$(Cell<$n>, Cell<$other>),*],
                    groups: [($(Cell<$n>),*)],
                    sectors: [($(Cell<$other>),*)],
                }
            }
            let mut game = Game::default();
            game.spawn((($(Cell::<$n>($n)),*), ($(Cell::<$other>(0)),*)));
            let query = game.query_filtered::<($(&Cell<$n>),*), Or<($(With<Cell<$other>>),*)>>();
            let cells = query.single().unwrap();
            assert_eq!([$(cells.$n.0),*], [$($n),*]);
            assert_eq!(game.group::<($(Cell<$n>),*)>().len(), 1);
            assert_eq!(game.sector::<($(Cell<$other>),*)>().len(), 1);
        };
    }
    with_twelve!(0 20 1 21 2 22 3 23 4 24 5 25 6 26 7 27 8 28 9 29 10 30 11 31);
}
