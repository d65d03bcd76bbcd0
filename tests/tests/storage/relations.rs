//! Edges: order, options, policies and errors.

use ecs::Error;
use ecs::prelude::*;

#[derive(Relation, Debug, PartialEq)]
struct Likes(u32);
#[derive(Relation)]
#[relation(one_target)]
struct Hunts;
#[derive(Relation)]
#[relation(acyclic)]
struct After;
#[derive(Relation)]
#[relation(despawn_sources)]
struct Needs;

world! { struct Game { relations: [Likes, Hunts, After, Needs] } }

fn populated<const N: usize>() -> (Game, [Entity; N]) {
    let mut game = Game::default();
    let entities = std::array::from_fn(|_| game.spawn(()));
    (game, entities)
}

fn ends<'a, R: 'a>(edges: impl Iterator<Item = (Entity, &'a R)>) -> Vec<Entity> {
    edges.map(|(entity, _)| entity).collect()
}

#[test]
fn edges_come_oldest_first_from_both_ends() {
    let (mut game, [a, b, c, d]) = populated();
    for (source, target) in [(a, d), (c, b), (a, b), (a, c), (d, b)] {
        game.relate(source, target, Likes(0)).unwrap();
    }
    game.unrelate::<Likes>(a, b).unwrap();
    game.relate(a, b, Likes(0)).unwrap();
    for _ in 0..2 {
        let likes = game.relations::<Likes>();
        assert_eq!((ends(likes.targets(a)), ends(likes.sources(b))), (vec![d, c, b], vec![c, d, a]));
        assert_eq!((likes.len(), likes.targets(a).len(), likes.target(a)), (5, 3, Some(d)));
        game.shrink_to_fit();
    }
}

#[test]
fn relating_again_replaces_the_payload_and_keeps_the_place() {
    let (mut game, [a, b, c]) = populated();
    for (target, n) in [(b, 1), (c, 2), (b, 3)] {
        game.relate(a, target, Likes(n)).unwrap();
    }
    assert_eq!(game.relations::<Likes>().targets(a).collect::<Vec<_>>(), [(b, &Likes(3)), (c, &Likes(2))]);
    assert_eq!(game.relations::<Likes>().get(b, a), None);
}

#[test]
fn a_new_edge_of_one_target_takes_the_place_of_the_old() {
    let (mut game, [wolf, fox, hare, deer]) = populated();
    for (hunter, prey) in [(wolf, hare), (fox, hare), (wolf, deer)] {
        game.relate(hunter, prey, Hunts).unwrap();
    }
    let hunts = game.relations::<Hunts>();
    assert_eq!((ends(hunts.targets(wolf)), ends(hunts.sources(hare))), (vec![deer], vec![fox]));
}

#[test]
fn an_acyclic_relation_allows_a_diamond_and_refuses_a_cycle() {
    let (mut game, [a, b, c, d]) = populated();
    for (source, target) in [(a, b), (a, c), (b, d), (c, d)] {
        game.relate(source, target, After).unwrap();
    }
    for (source, target) in [(d, a), (c, a), (b, b)] {
        assert!(matches!(game.relate(source, target, After), Err(Error::Cycle { relation: "After", .. })));
    }
    assert_eq!(game.relations::<After>().len(), 4);
    assert_eq!(game.relations::<After>().ancestors(a).collect::<Vec<_>>(), [b, d, c]);
}

#[test]
fn a_walk_ends_in_a_cycle() {
    let (mut game, [a, b, c]) = populated();
    for (source, target) in [(a, a), (a, b), (b, c), (c, a)] {
        game.relate(source, target, Likes(0)).unwrap();
    }
    assert_eq!(game.relations::<Likes>().ancestors(a).collect::<Vec<_>>(), [b, c]);
    assert_eq!(game.relations::<Likes>().descendants(a).collect::<Vec<_>>(), [c, b]);
}

#[test]
fn a_dead_end_or_an_absent_edge_is_an_error_that_changes_nothing() {
    let (mut game, [a, b, dead]) = populated();
    game.relate(a, b, Hunts).unwrap();
    game.despawn(dead).unwrap();
    for result in [game.relate(a, dead, Hunts), game.relate(dead, a, Hunts), game.unrelate::<Hunts>(a, dead)] {
        assert!(matches!(result, Err(Error::Dead { entity, .. }) if entity == dead));
    }
    let message = game.unrelate::<Hunts>(b, a).unwrap_err().to_string();
    assert_eq!(message, format!("there is no `Hunts` edge from entity {b} to entity {a}"));
    assert_eq!(game.relations::<Hunts>().target(a), Some(b));
}

#[test]
fn a_despawn_drops_the_edges_and_a_reused_index_inherits_none() {
    let (mut game, [a, old, c]) = populated();
    for (source, target) in [(a, old), (old, c), (old, old)] {
        game.relate(source, target, Likes(0)).unwrap();
    }
    game.despawn(old).unwrap();
    assert!(game.relations::<Likes>().is_empty() && game.len() == 2);
    let new = game.spawn(());
    assert_eq!(new.index(), old.index());
    game.relate(new, a, Likes(1)).unwrap();
    let likes = game.relations::<Likes>();
    assert_eq!((likes.sources(new).len(), likes.targets(old).len(), likes.get(old, a)), (0, 0, None));
}

#[test]
fn a_cascade_goes_from_targets_to_sources_through_diamonds_and_cycles() {
    let (mut game, [root, left, right, tip, needed, admirer]) = populated();
    for (source, target) in [(left, root), (right, root), (tip, left), (tip, right), (root, tip), (tip, needed)] {
        game.relate(source, target, Needs).unwrap();
    }
    game.relate(admirer, tip, Likes(0)).unwrap();
    game.despawn(root).unwrap();
    assert_eq!(game.query::<Entity>().iter().collect::<Vec<_>>(), [needed, admirer]);
    assert!(game.relations::<Needs>().is_empty() && game.relations::<Likes>().is_empty());
}

#[test]
fn filters_follow_the_first_and_last_edge() {
    let (mut game, [a, b, c]) = populated();
    let state = |game: &Game| -> (Vec<Entity>, Vec<Entity>) {
        let sources = game.query_filtered::<Entity, With<Outgoing<Likes>>>();
        (sources.iter().collect(), game.query_filtered::<Entity, Without<Incoming<Likes>>>().iter().collect())
    };
    game.relate(a, b, Likes(0)).unwrap();
    game.relate(a, c, Likes(0)).unwrap();
    assert_eq!(state(&game), (vec![a], vec![a]));
    game.unrelate::<Likes>(a, b).unwrap();
    assert_eq!(state(&game), (vec![a], vec![a, b]));
    game.despawn(c).unwrap();
    assert_eq!(state(&game), (vec![], vec![a, b]));
}

#[test]
fn every_edge_of_a_dense_relation_is_found_through_removals_reuse_and_a_shrink() {
    let (mut game, mut all) = populated::<40>();
    let pairs = || (0..40).flat_map(|from| (0..40).map(move |to| (from, to, (from * 40 + to) as u32)));
    for round in 0..3 {
        pairs().for_each(|(from, to, n)| game.relate(all[from], all[to], Likes(n + round)).unwrap());
        for (from, to, _) in pairs().filter(|it| it.2 % 3 == round) {
            game.unrelate::<Likes>(all[from], all[to]).unwrap();
        }
        game.despawn(all[7]).unwrap();
        all[7] = game.spawn(());
        if round == 1 {
            game.shrink_to_fit();
        }
        for (from, to, n) in pairs() {
            let expected = (n % 3 != round && from != 7 && to != 7).then_some(Likes(n + round));
            assert_eq!(game.relations::<Likes>().get(all[from], all[to]), expected.as_ref());
        }
    }
}
