//! Sectors: records, holes and compaction.

use ecs::prelude::*;

#[derive(Component, Debug, PartialEq)]
struct Byte(u8);
#[derive(Component, Debug, PartialEq)]
struct Word(u64);
#[derive(Default)]
struct Changes(usize);

type Record = (Byte, Word);

#[system]
fn observe(query: Query<Entity, Or<(Changed<Byte>, Changed<Word>)>>, mut changes: ResMut<Changes>) {
    changes.0 = query.count();
}

schedule! { Tick { stage update { observe } } }
module! { trait Parts { components: [Byte, Word], resources: [Changes] } }
world! { struct Game { include: [Parts], sectors: [(Byte, Word)], schedules: [Tick] } }
world! { struct Reversed { include: [Parts], sectors: [(Word, Byte)] } }

fn record(n: usize) -> Record {
    (Byte(n as u8), Word(!(n as u64)))
}

fn populated<W: Parts + Default>(count: usize) -> (W, Vec<Entity>) {
    let mut world = W::default();
    let entities = world.spawn_batch((0..count).map(record));
    (world, entities)
}

fn assert_intact(world: &impl Parts, entities: &[Entity]) {
    for (n, &entity) in entities.iter().enumerate().filter(|&(_, &entity)| world.contains(entity)) {
        assert_eq!((world.get(entity), world.get(entity)), (Some(&record(n).0), Some(&record(n).1)));
    }
}

fn address<T: Component>(world: &impl ecs::Has<T>, entity: Entity) -> usize {
    std::ptr::from_ref(world.get::<T>(entity).unwrap()).addr()
}

fn despawn_all(game: &mut Game, entities: &[Entity]) {
    entities.iter().for_each(|&entity| game.despawn(entity).unwrap());
}

#[test]
fn one_and_eight_byte_members_share_a_record_in_both_orders() {
    fn check<W: Parts + Default>() {
        let (world, entities) = populated::<W>(70);
        assert_intact(&world, &entities);
        for entity in entities {
            assert!(address::<Byte>(&world, entity).abs_diff(address::<Word>(&world, entity)) <= 8);
            assert_eq!(address::<Word>(&world, entity) % align_of::<Word>(), 0);
        }
    }
    check::<Game>();
    check::<Reversed>();
}

#[test]
fn a_record_lasts_while_any_member_does() {
    let (mut game, entities) = populated::<Game>(2);
    game.remove::<Byte>(entities[0]).unwrap();
    assert_eq!((game.sector::<Record>().len(), game.query::<(&Byte, &Word)>().count()), (2, 1));
    game.remove::<Word>(entities[0]).unwrap();
    assert_eq!((game.sector::<Record>().len(), game.sector::<Record>().fragmentation()), (1, 0.5));
}

#[test]
fn growth_moves_no_record() {
    let (mut game, entities) = populated::<Game>(1);
    let before = address::<Word>(&game, entities[0]);
    game.spawn_batch((0..600).map(record));
    assert_eq!(address::<Word>(&game, entities[0]), before);
}

#[test]
fn a_hole_filled_by_a_distant_id_keeps_lookups_and_order_right() {
    let (mut game, entities) = populated::<Game>(10);
    let distant = *game.spawn_batch((0..if cfg!(miri) { 200 } else { 10_000 }).map(|_| ())).last().unwrap();
    let hole = address::<Word>(&game, entities[3]);
    game.despawn(entities[3]).unwrap();
    game.insert(distant, Word(5)).unwrap();
    assert_eq!(address::<Word>(&game, distant), hole);
    assert_eq!((game.get::<Byte>(distant), game.get::<Word>(distant)), (None, Some(&Word(5))));
    assert_intact(&game, &entities);
    assert_eq!(game.query::<(Entity, &Word)>().iter().last(), Some((distant, &Word(5))));
}

#[test]
fn compaction_frees_chunks_and_marks_nothing_changed() {
    let (mut game, entities) = populated::<Game>(600);
    game.run::<Tick>();
    despawn_all(&mut game, &entities[..450]);
    assert_eq!(game.sector::<Record>().fragmentation(), 0.75);
    let before = game.memory().bytes;
    game.sector_mut::<Record>().compact();
    assert_eq!(game.sector::<Record>().fragmentation(), 0.0);
    assert!(game.memory().bytes <= before - 256 * size_of::<Record>());
    assert_intact(&game, &entities);
    game.run::<Tick>();
    assert_eq!(game.resource::<Changes>().0, 0);
}

#[test]
fn a_run_compacts_only_past_a_fifth_of_holes() {
    let (mut game, entities) = populated::<Game>(100);
    despawn_all(&mut game, &entities[..20]);
    game.run::<Tick>();
    assert_eq!(game.sector::<Record>().fragmentation(), 0.2);
    game.despawn(entities[20]).unwrap();
    game.run::<Tick>();
    assert_eq!(game.sector::<Record>().fragmentation(), 0.0);
    assert_intact(&game, &entities);
}

#[test]
fn the_threshold_can_be_raised_and_lowered() {
    let (mut game, entities) = populated::<Game>(10);
    game.sector_mut::<Record>().set_threshold(1.0);
    despawn_all(&mut game, &entities[..9]);
    game.run::<Tick>();
    assert_eq!(game.sector::<Record>().fragmentation(), 0.9);
    game.sector_mut::<Record>().set_threshold(0.5);
    game.run::<Tick>();
    assert_eq!(game.sector::<Record>().fragmentation(), 0.0);
}

#[test]
fn an_empty_sector_has_no_fragmentation_and_compacts() {
    let mut game = Game::default();
    assert!(game.sector::<Record>().is_empty());
    assert_eq!(game.sector::<Record>().fragmentation(), 0.0);
    assert!(game.sector_mut::<Record>().try_compact());
}

#[test]
fn a_lookup_of_all_members_follows_removals_and_moves() {
    fn check(game: &Game, entities: &[Entity]) {
        let query = game.query::<(&Byte, &Word)>();
        for (n, &entity) in entities.iter().enumerate() {
            let (is_whole, (byte, word)) = (game.has::<Byte>(entity) && game.has::<Word>(entity), record(n));
            assert_eq!(query.get(entity), is_whole.then_some((&byte, &word)), "entity {n}");
        }
    }
    // A first record of another kind makes some blocks straddle two chunks.
    for offset in [0, 1] {
        let mut game = Game::default();
        game.spawn_batch((0..offset).map(Word));
        let entities = game.spawn_batch((0..1000).map(record));
        check(&game, &entities);
        entities.iter().step_by(3).for_each(|&entity| game.remove::<Word>(entity).unwrap());
        check(&game, &entities);
        (0..1000).step_by(6).for_each(|n| game.insert(entities[n], record(n).1).unwrap());
        despawn_all(&mut game, &entities[100..300]);
        check(&game, &entities);
        game.sector_mut::<Record>().compact();
        check(&game, &entities);
        assert_eq!(game.query::<(&Byte, &Word)>().within(..1).get(entities[1]), None);
    }
}

#[test]
fn a_large_sector_keeps_its_values_and_frees_its_memory() {
    #[derive(Component)]
    struct Page([u32; 250]);
    world! { struct Book { components: [Page], sectors: [(Page,)] } }

    let mut book = Book::default();
    let pages = book.spawn_batch((0..9000).map(|n| Page([n; 250])));
    let is_intact = |book: &Book, n: usize| book.get::<Page>(pages[n]).unwrap().0 == [n as u32; 250];
    assert!((0..9000).all(|n| is_intact(&book, n)));
    let mut dead = 0;
    for (gone, most_bytes) in [(4000, 7_500_000), (8900, 500_000)] {
        pages[dead..gone].iter().for_each(|&page| book.despawn(page).unwrap());
        book.sector_mut::<(Page,)>().compact();
        dead = gone;
        assert!((dead..9000).all(|n| is_intact(&book, n)));
        assert!(book.memory().bytes < most_bytes, "{}", book.memory());
    }
}
