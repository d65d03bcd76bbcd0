//! Entities, components and resources, from outside a schedule.

use ecs::Error;
use ecs::prelude::*;
use std::collections::BTreeSet;

#[derive(Component, Clone, Debug, PartialEq)]
struct Health(i32);
#[derive(Component, Clone, Debug, PartialEq)]
struct Name(String);
#[derive(Component, Clone)]
struct Tag;
#[derive(Component, Clone, Debug, PartialEq)]
struct Slot<T>(T);
#[derive(Component, Clone)]
#[repr(align(256))]
struct Aligned(u8);
#[derive(Clone, Default)]
struct Score(u32);
#[derive(Clone)]
struct Gravity(f32);

world! {
    #[derive(Clone)]
    struct Game {
        components: [Health, Name, Tag, Slot<u8>, Slot<glam::Vec4>, Aligned],
        resources: [Score, Gravity = Gravity(-9.8)],
    }
}
world! { struct Empty {} }

impl Empty {
    fn spawn(&mut self) -> [Entity; 2] {
        [World::spawn(self, ()), World::spawn(self, ())]
    }
}

/// Every call refuses the id, and changes nothing.
#[track_caller]
fn assert_dead(game: &mut Game, id: Entity) {
    let before = format!("{game:?}");
    assert!(!game.contains(id) && !game.has::<Health>(id));
    assert!(game.get::<Health>(id).is_none() && game.get_mut::<Health>(id).is_none());
    assert!(game.take::<Health>(id).is_none());
    assert!(game.query::<&Health>().get(id).is_none() && game.query::<Entity>().get(id).is_none());
    for result in [game.set(id, Health(0)), game.insert(id, Tag), game.remove::<Health>(id), game.despawn(id)] {
        assert!(matches!(result, Err(Error::Dead { entity, .. }) if entity == id), "{result:?}");
    }
    assert_eq!(format!("{game:?}"), before);
}

#[test]
fn components_can_be_added_written_and_removed() {
    let mut game = Game::default();
    let e = game.spawn(Health(1));
    game.insert(e, Name("ada".into())).unwrap();
    game.set(e, Health(2)).unwrap();
    game.get_mut::<Health>(e).unwrap().0 += 1;
    assert_eq!(game.get(e), Some(&Health(3)));
    game.insert(e, (Health(4), Tag)).unwrap();
    assert_eq!(game.take(e), Some(Health(4)));
    game.remove::<Tag>(e).unwrap();
    assert!(!game.has::<Health>(e) && !game.has::<Tag>(e));
    assert_eq!(game.take(e), Some(Name("ada".into())));
    assert!(game.contains(e), "an entity outlives its components");
    game.despawn(e).unwrap();
    assert!(game.is_empty());
}

#[test]
fn an_absent_component_gives_an_error_that_names_it() {
    let mut game = Game::default();
    let e = game.spawn(Tag);
    for result in [game.set(e, Health(1)), game.remove::<Health>(e)] {
        let error: Box<dyn std::error::Error> = result.unwrap_err().into();
        assert_eq!(error.to_string(), format!("entity {e} has no `Health`"));
    }
    assert_eq!(game.take::<Health>(e), None);
    assert!(!game.has::<Health>(e));
}

#[test]
fn a_stale_id_does_not_reach_the_next_user_of_its_index() {
    let mut game = Game::default();
    let old = game.spawn(Health(1));
    game.despawn(old).unwrap();
    assert_dead(&mut game, old);
    let new = game.spawn(Health(2));
    assert_eq!(new.index(), old.index());
    assert_dead(&mut game, old);
    assert_eq!(game.get(new), Some(&Health(2)));
}

#[test]
fn made_up_ids_are_dead() {
    let mut game = Game::default();
    let bits = game.spawn(Health(1)).to_bits();
    for bits in [u64::MAX, 1 << 32, bits + 1, bits + (1 << 32), bits + (64 << 32), bits + (1 << 63)] {
        assert_dead(&mut game, Entity::from_bits(bits).unwrap());
    }
}

#[test]
fn old_ids_stay_dead_after_clear_and_shrink() {
    let mut game = Game::default();
    let old = game.spawn_batch((0..200).map(Health));
    game.resource_mut::<Score>().0 = 5;
    game.clear();
    assert_eq!((game.len(), game.resource::<Score>().0), (0, 5));
    game.shrink_to_fit();
    game.spawn_batch((0..200).map(Health));
    old.into_iter().for_each(|id| assert_dead(&mut game, id));
}

#[test]
fn an_index_that_is_reused_often_never_repeats_an_id() {
    let mut game = Game::default();
    let mut ids = BTreeSet::new();
    for _ in 0..70_000 {
        let e = game.spawn(Tag);
        assert!(e.index() == 0 && ids.insert(e));
        game.despawn(e).unwrap();
    }
}

#[test]
fn an_id_is_eight_bytes_and_survives_a_trip_through_bits() {
    assert_eq!((size_of::<Entity>(), size_of::<Option<Entity>>()), (8, 8));
    let ids = Empty::default().spawn_batch([(); 100]);
    assert!(ids.is_sorted() && ids.len() == 100);
    assert!(ids.iter().all(|&id| Entity::from_bits(id.to_bits()) == Some(id)));
    assert_eq!(Entity::from_bits(0), None);
}

#[test]
fn a_batch_gets_the_ids_of_single_spawns() {
    let mut batched = Game::default();
    for id in batched.spawn_batch((0..150).map(Health)).into_iter().step_by(7) {
        batched.despawn(id).unwrap();
    }
    let mut single = batched.clone();
    // The filter hides the length from the batch.
    let values = || (0..600).filter(|n| n % 3 == 0).map(Health);
    let ids = batched.spawn_batch(values());
    assert_eq!(ids, values().map(|health| single.spawn(health)).collect::<Vec<_>>());
    assert!(batched.query::<(Entity, &Health)>().iter().eq(single.query::<(Entity, &Health)>()));
    assert_eq!(batched.spawn_batch(values().take(0)), []);
    assert_eq!(batched.spawn(Tag), single.spawn(Tag));
}

#[test]
fn resources_start_as_their_default_or_the_listed_value() {
    let mut game = Game::default();
    assert_eq!((game.resource::<Score>().0, game.resource::<Gravity>().0), (0, -9.8));
    game.resource_mut::<Gravity>().0 = 1.0;
    assert_eq!(game.resource::<Gravity>().0, 1.0);
}

#[test]
fn generic_and_over_aligned_components_keep_their_values() {
    let mut game = Game::default();
    let ids = game.spawn_batch((0..=255).map(|n| (Slot(n), Slot(glam::Vec4::splat(n.into())), Aligned(n), Tag)));
    for (id, n) in ids.into_iter().zip(0..=255u8) {
        assert_eq!(game.get(id), Some(&Slot(n)));
        assert_eq!(game.get(id), Some(&Slot(glam::Vec4::splat(n.into()))));
        let aligned = game.get::<Aligned>(id).unwrap();
        assert_eq!((aligned.0, std::ptr::from_ref(aligned).addr() % 256), (n, 0));
    }
}

#[test]
fn a_clone_is_independent_and_can_move_to_another_thread() {
    let mut game = Game::default();
    let e = game.spawn(Name("ada".into()));
    let mut copy = game.clone();
    game.get_mut::<Name>(e).unwrap().0.push('!');
    let name = std::thread::spawn(move || copy.take::<Name>(e)).join().unwrap();
    assert_eq!((name, game.take(e)), (Some(Name("ada".into())), Some(Name("ada!".into()))));
}

#[test]
fn a_world_can_have_methods_named_like_those_of_the_trait() {
    let mut world = Empty::default();
    world.spawn();
    assert_eq!(world.len(), 2);
}
