use super::*;
use ecs::{Copied, Error, Present};

#[system]
#[filter(Changed<Plain>)]
fn watch(entity: Entity, mut seen: ResMut<Seen>) {
    seen.push(entity);
}

#[system]
fn favour(#[write] plain: &mut Plain, #[read] is_player: Present<Player>, #[read] split: Option<Copied<Split>>) {
    plain.0 += if is_player { 10 } else { 1 } + split.map_or(0, |split| split.0);
}

#[derive(Relation, Clone, Copy, Serialize, Deserialize)]
struct Owes(u32);

#[system]
fn repay(mut debts: ecs::RelationsMut<Owes>, ends: Res<Seen>) {
    debts.get_mut(ends[0], ends[1]).unwrap().0 -= 1;
}

schedule! {
    Watch { stage only { watch } }
    Favour { stage only { favour } }
    Repay { stage only { repay } }
}
world! {
    struct Game {
        components: [Plain, Grouped, Recorded, Split, Player],
        resources: [Seen],
        events: [#[external] u32],
        relations: [Owes],
        groups: [(Grouped,)],
        sectors: [(Recorded,)],
        schedules: [Watch, Favour, Repay],
    }
}

fn changed(game: &mut Game) -> Seen {
    game.run::<Watch>();
    take_seen(game)
}

#[test]
fn several_entities_are_written_at_once_in_every_layout() {
    let mut game = Game::default();
    let all = game.spawn_batch((0..200).map(|n| (Plain(n), Grouped(n), Recorded(n))));
    changed(&mut game);
    let mut query = game.query_mut::<(Mut<Plain>, &mut Grouped, &mut Recorded)>();
    let [mut a, mut b, c] = query.get_many_mut([all[150], all[3], all[4]]).unwrap();
    std::mem::swap(&mut *a.0, &mut *b.0);
    std::mem::swap(a.1, c.1);
    std::mem::swap(b.2, c.2);
    let values = query.get_many([all[150], all[3], all[4], all[4]]).unwrap().map(|(a, b, c)| (a.0, b.0, c.0));
    assert_eq!(values, [(3, 4, 150), (150, 3, 4), (4, 150, 3), (4, 150, 3)]);
    assert_eq!(changed(&mut game), [all[3], all[150]]);
}

#[test]
fn a_repeated_unmatched_or_dead_id_is_refused_and_nothing_is_marked() {
    let mut game = Game::default();
    let (a, dead, bare) = (game.spawn(Plain(0)), game.spawn(Plain(0)), game.spawn(()));
    game.despawn(dead).unwrap();
    let heir = game.spawn(Plain(0));
    assert_eq!(heir.index(), dead.index());
    changed(&mut game);
    let mut query = game.query_mut::<&mut Plain>();
    assert!(matches!(query.get_many_mut([a, heir, a]), Err(Error::Repeated { entity, .. }) if entity == a));
    assert!(matches!(query.get_many_mut([a, bare]), Err(Error::Unmatched { entity, .. }) if entity == bare));
    assert!(matches!(query.get_many_mut([heir, dead]), Err(Error::Dead { entity, .. }) if entity == dead));
    assert_eq!(changed(&mut game), []);
}

#[test]
fn each_pair_comes_once_and_in_order_in_every_layout() {
    macro_rules! check {
        ($($layout:ident)*) => {$(for (len, hole) in [(0, 1), (1, 5), (2, 5), (64, 99), (150, 999), (200, 11)] {
            let mut game = Game::default();
            let all = game.spawn_batch((0..len).map(|_| $layout(0)));
            all.iter().skip(hole).step_by(hole).for_each(|&entity| game.despawn(entity).unwrap());
            let order: Seen = game.query::<(Entity, Copied<$layout>)>().iter().map(|(entity, _)| entity).collect();
            let mut pairs = Vec::new();
            game.query_mut::<(Entity, &mut $layout)>().for_each_pair(|a, b| {
                pairs.push((a.0, b.0));
                (a.1.0, b.1.0) = (a.1.0 + 1000, b.1.0 + 1);
            });
            let expected = order.iter().enumerate().flat_map(|(at, &a)| order[at + 1..].iter().map(move |&b| (a, b)));
            assert!(pairs.into_iter().eq(expected));
            for (at, &entity) in order.iter().enumerate() {
                assert_eq!(game.copied(entity), Some($layout(((order.len() - 1 - at) * 1000 + at) as i32)));
            }
        })*};
    }
    check!(Plain Grouped Recorded Split);
}

#[test]
fn pairs_mark_what_they_write() {
    let mut game = Game::default();
    let all = game.spawn_batch((0..130).map(Plain));
    changed(&mut game);
    game.query_mut::<Mut<Plain>>().for_each_pair(|mut a, mut b| {
        if [(2, 5), (7, 129)].contains(&(a.0, b.0)) {
            (a.0, b.0) = (-1, -1);
        }
    });
    assert_eq!(changed(&mut game), [2, 5, 7, 129].map(|at| all[at]));
    game.query_mut::<&mut Plain>().for_each_pair(|_, _| {});
    assert_eq!(changed(&mut game), all);
}

#[test]
fn presence_is_told_without_access() {
    let mut game = Game::default();
    let all = game.spawn_batch((0..130).map(|_| (Plain(0), Grouped(0))));
    [1, 2, 129].into_iter().for_each(|at| game.insert(all[at], Player).unwrap());
    game.insert(all[2], Split(100)).unwrap();
    game.run::<Favour>();
    assert_eq!([0, 1, 2, 129].map(|at| game.get::<Plain>(all[at]).unwrap().0), [1, 10, 110, 10]);
    assert_eq!(game.query::<(&Grouped, Present<Player>)>().iter().filter(|item| item.1).count(), 3);
    assert!(game.query_mut::<(&mut Plain, Present<Plain>)>().iter_mut().all(|item| item.1));
    let query = game.query::<(&Plain, Present<Player>)>();
    let chunks = query.chunks().map(|(values, is_player)| (values.len(), is_player));
    assert!(chunks.eq([(1, false), (2, true), (61, false), (64, false), (1, false), (1, true)]));
}

#[test]
fn iterators_know_how_many_items_remain() {
    fn check<I: Iterator>(mut items: I, count: fn(&I) -> usize, len: usize) {
        for left in (0..=len).rev() {
            assert_eq!((count(&items), items.next().is_some()), (left, left > 0));
        }
    }
    let mut game = Game::default();
    let all = game.spawn_batch((0..150).map(|n| (Plain(n), Grouped(n))));
    check(game.query::<&Grouped>().iter(), |it| it.len(), 150);
    game.disable(all[70]).unwrap();
    check(game.query::<&Grouped>().iter(), |it| it.len(), 149);
    check(game.query_mut::<&mut Plain>().within(10..100).iter_mut(), |it| it.len(), 89);
    (0..5).for_each(|n: u32| game.send(n));
    check(game.drain::<u32>(), ExactSizeIterator::len, 5);
}

#[test]
fn a_mapped_guard_marks_only_when_it_is_written() {
    let mut game = Game::default();
    let all = game.spawn_batch([Plain(-1), Plain(1)]);
    changed(&mut game);
    for plain in &mut game.query_mut::<Mut<Plain>>() {
        let mut number = Mut::map(plain, |plain| &mut plain.0);
        if *number < 0 {
            *number = 0;
        }
    }
    assert_eq!((changed(&mut game), game.get(all[0])), (vec![all[0]], Some(&Plain(0))));
}

#[test]
fn a_written_edge_reaches_snapshots_checksums_and_replicas() {
    let (mut game, mut replica, mut reader) = (Game::default(), Game::default(), ecs::DeltaReader::default());
    let [a, b] = [(); 2].map(|()| game.spawn(()));
    game.relate(a, b, Owes(5)).unwrap();
    *game.resource_mut::<Seen>() = vec![a, b];
    replica.apply_delta(&game.delta(&mut reader)).unwrap();
    let (before, checksum) = (game.snapshot(), game.checksum());
    assert!(game.relations_mut::<Owes>().get_mut(b, a).is_none());
    game.relations_mut::<Owes>().get_mut(a, b).unwrap().0 += 3;
    assert_ne!(game.checksum(), checksum);
    game.run::<Repay>();
    replica.apply_delta(&game.delta(&mut reader)).unwrap();
    game.restore(&before);
    assert_eq!([&game, &replica].map(|world| world.relations::<Owes>().get(a, b).unwrap().0), [5, 7]);
}

#[test]
fn generic_code_can_name_a_query() {
    fn census<D: ecs::QueryData, F: ecs::Stateless>(world: &mut impl ecs::HasQuery<D, F>) -> usize {
        world.query_filtered_mut::<(Entity, D), F>().count()
    }
    let mut game = Game::default();
    game.spawn_batch([Plain(1), Plain(2)]);
    game.spawn((Plain(3), Player));
    assert_eq!(census::<&mut Plain, Without<Player>>(&mut game), 2);
}
