//! `#[cfg]` on every kind of entry. `test` holds here, and what is turned off does not exist.

use ecs::prelude::*;

#[derive(Component)]
struct A(u32);
#[derive(Component)]
struct B;
#[derive(Component)]
struct C;

#[system]
#[cfg(not(test))]
fn absent(_: Res<Absent>) {}

#[system]
fn digit<const N: u32>(
    #[cfg(not(test))] _: Res<Absent>,
    #[cfg(test)]
    #[write]
    a: &mut A,
) {
    a.0 = a.0 * 10 + N;
}

#[system]
#[cfg_attr(test, filter(Without<B>))]
#[cfg_attr(not(test), filter(With<Absent>))]
fn reset(#[write] a: &mut A) {
    a.0 = 0;
}

schedule! {
    #[cfg(not(test))]
    Tick { stage update { absent } }

    #[cfg(test)]
    Tick {
        #[cfg(not(test))]
        stage update { absent }
        #[cfg(all(test, not(false)))]
        stage update { digit::<2>, digit::<1> -> #[cfg(not(test))] absent -> digit::<2> -> #[cfg(test)] Last }
    }

    set Last { #[cfg(not(test))] (absent, absent) if absent, #[cfg(test)] digit::<3> -> reset }

    Draw { stage draw { #[cfg(not(test))] absent } }
}

module! {
    #[cfg(test)]
    trait Base {
        components: [#[cfg(not(test))] Absent, #[cfg(test)] C],
        resources: [#[cfg(not(test))] u8 = 1, #[cfg(test)] u8 = 2],
        events: [#[cfg(not(test))] #[external] Absent, #[external] #[cfg(test)] u16],
        relations: [#[cfg(not(test))] Absent],
        include: [#[cfg(not(test))] Absent],
    }
}

world! {
    #[cfg_attr(test, derive(Debug))]
    struct Game {
        include: [#[cfg(not(test))] Absent, #[cfg(test)] Base],
        components: [#[cfg(not(test))] Absent, #[cfg(test)] A, #[cfg_attr(test, name("b"))] B],
        #[cfg(not(test))]
        resources: [Absent],
        events: [#[cfg(not(test))] Absent, #[cfg_attr(test, external)] u32, #[cfg_attr(not(test), nonsense)] u64],
        relations: [#[cfg(not(test))] Absent, #[cfg(test)] ChildOf],
        groups: [#[cfg(not(test))] (A, Absent), #[cfg(test)] (A, #[cfg(not(test))] Absent, B)],
        sectors: [#[cfg(not(test))] (A, B), #[cfg(test)] (C,)],
        schedules: [#[cfg(not(test))] Absent, #[cfg(test)] Tick],
        views: [#[cfg(not(test))] Absent, #[cfg(test)] Draw],
    }
}

#[test]
fn a_chain_closes_over_a_link_that_is_turned_off() {
    let mut game = Game::default();
    let (kept, cleared) = (game.spawn((A(0), B)), game.spawn(A(0)));
    game.run::<Tick>();
    game.run::<Draw>();
    assert_eq!((game.get::<A>(kept).unwrap().0, game.get::<A>(cleared).unwrap().0), (123, 0));
}

#[test]
fn entries_that_are_turned_on_are_listed() {
    let mut game = Game::default();
    let (child, parent) = (game.spawn((A(0), B)), game.spawn(C));
    game.relate(child, parent, ChildOf).unwrap();
    game.send(5_u16);
    game.send(6_u32);
    assert_eq!((game.group::<(A, B)>().len(), game.sector::<(C,)>().len()), (1, 1));
    assert_eq!((*game.resource::<u8>(), game.drain::<u16>().next(), game.drain::<u32>().next()), (2, Some(5), Some(6)));
}
