//! `ChildOf`: walks, moves, cascades and depth.

use ecs::Error;
use ecs::prelude::*;

#[derive(Component)]
struct Node;
#[derive(Default)]
struct Gone(Vec<Entity>);

#[system]
fn read_removals(mut removed: Removed<Node>, mut gone: ResMut<Gone>) {
    gone.0.extend(removed.read().map(|(entity, _)| entity));
}

schedule! { Tick { stage update { read_removals } } }
world! { struct Game { components: [Node], resources: [Gone], relations: [ChildOf], schedules: [Tick] } }

/// The root 0 has the children 2 and then 1; 1 has 3, and 2 has 4 and 5.
fn tree() -> (Game, Vec<Entity>) {
    let mut game = Game::default();
    let nodes = game.spawn_batch((0..6).map(|_| Node));
    for (child, parent) in [(2, 0), (1, 0), (3, 1), (4, 2), (5, 2)] {
        game.relate(nodes[child], nodes[parent], ChildOf).unwrap();
    }
    (game, nodes)
}

fn indices(entities: impl IntoIterator<Item = Entity>) -> Vec<u32> {
    entities.into_iter().map(Entity::index).collect()
}

#[test]
fn ancestors_go_up_and_descendants_go_depth_first() {
    let (game, nodes) = tree();
    let family = game.relations::<ChildOf>();
    assert_eq!(indices(family.ancestors(nodes[5])), [2, 0]);
    assert_eq!(indices(family.descendants(nodes[0])), [2, 4, 5, 1, 3]);
    assert_eq!((family.target(nodes[0]), family.descendants(nodes[3]).count()), (None, 0));
}

#[test]
fn a_despawn_takes_the_subtree_breadth_first() {
    let (mut game, nodes) = tree();
    game.despawn(nodes[0]).unwrap();
    game.run::<Tick>();
    assert_eq!(indices(game.resource::<Gone>().0.clone()), [0, 2, 1, 4, 5, 3]);
}

#[test]
fn a_moved_or_detached_subtree_outlives_its_old_parent() {
    let (mut game, nodes) = tree();
    game.relate(nodes[4], nodes[3], ChildOf).unwrap();
    game.unrelate::<ChildOf>(nodes[1], nodes[0]).unwrap();
    game.despawn(nodes[0]).unwrap();
    assert_eq!(indices(game.query::<Entity>()), [1, 3, 4]);
}

#[test]
fn an_entity_cannot_become_its_own_ancestor_and_keeps_its_parent() {
    let (mut game, nodes) = tree();
    for parent in [2, 5] {
        assert!(matches!(game.relate(nodes[2], nodes[parent], ChildOf), Err(Error::Cycle { .. })));
        assert_eq!(game.relations::<ChildOf>().target(nodes[2]), Some(nodes[0]));
    }
}

#[test]
fn a_chain_100_000_deep_is_built_from_either_end_walked_and_despawned() {
    let depth = if cfg!(miri) { 100 } else { 100_000 };
    for from_the_root in [true, false] {
        let mut game = Game::default();
        let chain = game.spawn_batch((0..depth).map(|_| Node));
        for step in 1..depth {
            let child = if from_the_root { step } else { depth - step };
            game.relate(chain[child], chain[child - 1], ChildOf).unwrap();
        }
        let (root, leaf) = (chain[0], chain[depth - 1]);
        assert!(matches!(game.relate(root, leaf, ChildOf), Err(Error::Cycle { .. })));
        assert_eq!(game.relations::<ChildOf>().ancestors(leaf).count(), depth - 1);
        assert!(game.relations::<ChildOf>().descendants(root).eq(chain[1..].iter().copied()));
        game.despawn(root).unwrap();
        assert!(game.is_empty());
    }
}
