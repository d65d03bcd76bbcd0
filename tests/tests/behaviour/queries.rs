//! Each method of `Query`, beside a plain list of what the world holds.

use ecs::Error;
use ecs::prelude::*;

#[derive(Component, Debug, PartialEq)]
struct A(u32);
#[derive(Component, Debug, PartialEq)]
struct B(u32);
#[derive(Component)]
struct Tag;

world! { struct Game { components: [A, B, Tag] } }

/// Large enough to cross a summary word of the bitsets, which covers 4,096 indices.
const COUNT: u32 = 4500;

/// Full blocks, runs, single bits and a long gap.
fn has_b(n: u32) -> bool {
    n < 130 || (n < 600 && n % 7 < 4) || (n > 4000 && n.is_multiple_of(31))
}

fn has_tag(n: u32) -> bool {
    n.is_multiple_of(5)
}

/// Entity `n` has index `n`, `A(n)`, and perhaps `B(2 * n)` and `Tag`.
fn populated() -> (Game, Vec<Entity>) {
    let mut game = Game::default();
    let ids = game.spawn_batch((0..COUNT).map(A));
    for (&id, n) in ids.iter().zip(0..) {
        if has_b(n) {
            game.insert(id, B(2 * n)).unwrap();
        }
        if has_tag(n) {
            game.insert(id, Tag).unwrap();
        }
    }
    (game, ids)
}

fn numbers(keep: impl Fn(u32) -> bool) -> Vec<u32> {
    (0..COUNT).filter(|&n| keep(n)).collect()
}

#[test]
fn iter_yields_each_match_by_ascending_index() {
    let (game, ids) = populated();
    let query = game.query::<(Entity, &A, &B)>();
    let seen: Vec<_> = query.iter().map(|(id, a, b)| (id, a.0, b.0)).collect();
    assert_eq!(seen, numbers(has_b).into_iter().map(|n| (ids[n as usize], n, 2 * n)).collect::<Vec<_>>());
    assert_eq!((query.count(), query.is_empty()), (seen.len(), false));
}

#[test]
fn a_fold_goes_on_where_next_stopped() {
    let (game, _) = populated();
    let query = game.query::<&B>();
    let mut iter = query.iter();
    let mut seen: Vec<_> = iter.by_ref().take(3).map(|b| b.0 / 2).collect();
    iter.for_each(|b| seen.push(b.0 / 2));
    assert_eq!(seen, numbers(has_b));
}

#[test]
fn filters_match_a_brute_force_search() {
    let (game, _) = populated();
    macro_rules! check {
        ($filter:ty, $keep:expr) => {
            let query = game.query_filtered::<Entity, $filter>();
            assert_eq!(query.iter().map(Entity::index).collect::<Vec<_>>(), numbers($keep), stringify!($filter));
            assert_eq!(query.count(), numbers($keep).len());
        };
    }
    check!((), |_| true);
    check!(With<B>, has_b);
    check!(Without<B>, |n| !has_b(n));
    check!((With<B>, Without<Tag>), |n| has_b(n) && !has_tag(n));
    check!(Or<(With<B>, With<Tag>)>, |n| has_b(n) || has_tag(n));
    check!(Or<(With<B>, Without<Tag>)>, |n| has_b(n) || !has_tag(n));
    check!(Or<((With<B>, With<Tag>), (Without<B>, Without<Tag>))>, |n| has_b(n) == has_tag(n));
}

#[test]
fn a_query_that_requires_nothing_skips_the_dead() {
    let mut game = Game::default();
    let ids = game.spawn_batch([(); 3]);
    game.despawn(ids[1]).unwrap();
    let query = game.query_filtered::<(Entity, Option<&A>), Without<B>>();
    assert_eq!(query.iter().collect::<Vec<_>>(), [(ids[0], None), (ids[2], None)]);
}

#[test]
fn get_and_contains_respect_data_and_filter() {
    let (mut game, ids) = populated();
    let mut query = game.query_filtered_mut::<&mut B, Without<Tag>>();
    for (&id, n) in ids.iter().zip(0..) {
        let expected = (has_b(n) && !has_tag(n)).then_some(2 * n);
        assert_eq!(query.get(id).map(|b| b.0), expected);
        assert_eq!(query.get_mut(id).map(|b| b.0), expected);
        assert_eq!(query.contains(id), expected.is_some());
    }
}

#[test]
fn each_loop_writes_every_match_once() {
    let (mut game, _) = populated();
    let mut query = game.query_mut::<(&mut A, &B)>();
    query.iter_mut().for_each(|(a, b)| a.0 += b.0);
    query.for_each(|(a, b)| a.0 += b.0);
    query.par_for_each(|(a, b)| a.0 += b.0);
    for (a, b) in &mut query {
        a.0 += b.0;
    }
    for (a, b) in query.chunks_mut() {
        a.iter_mut().zip(b).for_each(|(a, b)| a.0 += b.0);
    }
    for (a, b) in query {
        a.0 += b.0;
    }
    assert!(game.query::<&A>().iter().map(|a| a.0).eq((0..COUNT).map(|n| if has_b(n) { 13 * n } else { n })));
}

#[test]
fn items_of_iter_mut_can_be_held_together() {
    let (mut game, ids) = populated();
    let mut query = game.query_mut::<Mut<A>>();
    let mut items: Vec<_> = query.iter_mut().collect();
    let [first, .., last] = &mut items[..] else { unreachable!() };
    std::mem::swap(&mut first.0, &mut last.0);
    assert_eq!(game.get(ids[0]), Some(&A(COUNT - 1)));
}

#[test]
fn chunks_line_up_entities_slices_and_options() {
    let (game, _) = populated();
    let mut seen = Vec::new();
    for (ids, a, b) in game.query::<(Entity, &A, Option<&B>)>().chunks() {
        assert!(!a.is_empty() && ids.len() == a.len() && b.is_none_or(|b| b.len() == a.len()));
        seen.extend(ids.enumerate().map(|(at, id)| (id.index(), a[at].0, b.map(|b| b[at].0))));
    }
    assert_eq!(seen, (0..COUNT).map(|n| (n, n, has_b(n).then_some(2 * n))).collect::<Vec<_>>());
}

#[test]
fn single_wants_exactly_one_match() {
    let mut game = Game::default();
    assert!(game.query::<&A>().is_empty());
    assert!(matches!(game.query::<&A>().single(), Err(Error::NotSingle { matches: 0, .. })));
    game.spawn(A(1));
    game.query_mut::<&mut A>().single_mut().unwrap().0 += 1;
    assert_eq!(game.query::<&A>().single(), Ok(&A(2)));
    game.spawn((A(1), Tag));
    assert!(matches!(game.query_mut::<&mut A>().single_mut(), Err(Error::NotSingle { matches: 2, .. })));
}

#[test]
fn listed_entities_come_in_the_listed_order_once_per_mention() {
    let (mut game, ids) = populated();
    game.despawn(ids[2]).unwrap();
    let list = [9, 2, 1, 3000, 9].map(|n| ids[n]);
    let mut query = game.query_mut::<&mut B>();
    query.for_each_many(list, |b| b.0 += 1);
    assert_eq!(query.iter_many(list).map(|b| b.0).collect::<Vec<_>>(), [20, 3, 20]);
}

#[test]
fn within_keeps_to_a_range_of_indices() {
    let (mut game, ids) = populated();
    let mut query = game.query_filtered_mut::<&mut A, With<B>>();
    for range in [0..0, 0..64, 63..65, 100..4100, 4096..u32::MAX, 9000..9001] {
        let part = query.reborrow().within(range.clone());
        let expected = numbers(|n| has_b(n) && range.contains(&n));
        assert_eq!(part.iter().map(|a| a.0).collect::<Vec<_>>(), expected);
        assert_eq!((part.count(), part.contains(ids[63])), (expected.len(), range.contains(&63)));
    }
    assert_eq!(query.within(..=10).within(8..).count(), 3);
}

#[test]
fn par_reduce_combines_in_order() {
    let (game, _) = populated();
    let joined = game.query::<&B>().par_reduce(|b| vec![b.0 / 2], |a, b| [a, b].concat());
    assert_eq!(joined, Some(numbers(has_b)));
    assert_eq!(Game::default().query::<&B>().par_reduce(|b| b.0, u32::max), None);
}

#[derive(Default)]
struct Visits(std::sync::Mutex<Vec<u32>>);

#[system]
fn visit(#[read] a: &A, visits: Res<Visits>) {
    visits.0.lock().unwrap().push(a.0);
}

schedule! { Visit { stage only { visit } } }
world! { struct Visited { components: [A], resources: [Visits], schedules: [Visit] } }

#[test]
fn a_system_that_only_reads_goes_by_ascending_index_in_blocks_with_holes() {
    let mut world = Visited::default();
    let ids = world.spawn_batch((0..200).map(A));
    ids.iter().skip(3).step_by(29).for_each(|&id| world.despawn(id).unwrap());
    world.run::<Visit>();
    assert_eq!(*world.resource::<Visits>().0.lock().unwrap(), (0..200).filter(|n| n % 29 != 3).collect::<Vec<_>>());
}
