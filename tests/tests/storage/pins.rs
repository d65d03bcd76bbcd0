//! Pins on the records of a sector.

use crate::probe::{self, Probe};
use ecs::prelude::*;
use ecs::{Error, Pinned};

#[derive(Component, Clone)]
struct Body(u32, Probe);
#[derive(Component, Clone)]
struct Voice;
#[derive(Default, Clone)]
struct LastValues(Vec<Option<u32>>);

type Record = (Body, Voice);

#[system]
fn read_removals(mut removed: Removed<Body>, mut last: ResMut<LastValues>) {
    last.0.extend(removed.read().map(|(_, body)| body.map(|body| body.0)));
}

schedule! { Tick { stage update { read_removals } } }
world! {
    struct Game { components: [Body, Voice], resources: [LastValues], sectors: [(Body, Voice)], schedules: [Tick] }
}

fn body(n: u32) -> Body {
    Body(n, Probe::default())
}

fn populated(count: u32) -> (Game, Vec<Entity>) {
    let mut game = Game::default();
    let entities = game.spawn_batch((0..count).map(|n| (body(n), Voice)));
    (game, entities)
}

fn pin(game: &mut Game, entity: Entity) -> Pinned<Record> {
    game.sector_mut::<Record>().pin(entity).unwrap()
}

fn through(pin: &Pinned<Record>) -> u32 {
    // SAFETY: the pin lives, its entity had a `Body`, and no world is in use meanwhile.
    let body = unsafe { &*pin.pointers().0 };
    assert!(body.1.is_alive());
    body.0
}

#[test]
fn compaction_goes_round_a_pinned_record() {
    let (mut game, entities) = populated(10);
    let pinned = pin(&mut game, entities[7]);
    entities[..5].iter().for_each(|&entity| game.despawn(entity).unwrap());
    game.sector_mut::<Record>().compact();
    assert!(std::ptr::eq(game.get::<Body>(entities[7]).unwrap(), pinned.pointers().0));
    assert_eq!(game.sector::<Record>().fragmentation(), 3.0 / 8.0);
    assert_eq!(game.query::<&Body>().iter().map(|body| body.0).collect::<Vec<_>>(), [5, 6, 7, 8, 9]);

    drop(pinned);
    game.run::<Tick>();
    assert_eq!(game.sector::<Record>().fragmentation(), 0.0);
}

#[test]
fn opportunistic_compaction_gives_up_at_the_first_pin() {
    let (mut game, entities) = populated(10);
    let pinned = pin(&mut game, entities[8]);
    let below = std::ptr::from_ref(game.get::<Body>(entities[7]).unwrap());
    entities[..5].iter().for_each(|&entity| game.despawn(entity).unwrap());
    assert!(!game.sector_mut::<Record>().try_compact());
    assert!(std::ptr::eq(game.get::<Body>(entities[7]).unwrap(), below));
    drop(pinned);
    assert!(game.sector_mut::<Record>().try_compact());
}

#[test]
fn an_erased_record_is_hidden_at_once_and_dropped_with_the_last_pin() {
    let (mut game, entities) = populated(1);
    let first = pin(&mut game, entities[0]);
    let (copy, second) = (first.clone(), pin(&mut game, entities[0]));
    game.despawn(entities[0]).unwrap();
    assert_eq!((game.query::<&Body>().count(), game.sector::<Record>().len()), (0, 0));
    game.spawn(body(9));
    game.run::<Tick>();
    assert_eq!(game.resource::<LastValues>().0, [None]);

    drop((first, second));
    assert_eq!((copy.entity(), through(&copy), probe::live()), (entities[0], 0, 2));
    drop(copy);
    assert_eq!(probe::live(), 1);
}

#[test]
fn a_pin_outlives_a_clear_a_shrink_a_restore_and_the_world() {
    let endings: [fn(&mut Game); 4] = [
        |game| game.clear(),
        |game| {
            game.clear();
            game.shrink_to_fit();
        },
        |game| game.restore(&populated(3).0.snapshot()),
        |game| *game = Game::default(),
    ];
    for end in endings {
        let (mut game, entities) = populated(3);
        game.set(entities[2], body(77)).unwrap();
        let pinned = pin(&mut game, entities[2]);
        end(&mut game);
        game.spawn_batch((0..5).map(body));
        assert_eq!(through(&pinned), 77);
        drop(game);
        assert_eq!((through(&pinned), probe::live()), (77, 1));
        drop(pinned);
        assert_eq!(probe::live(), 0);
    }
}

#[test]
fn take_refuses_a_pinned_member() {
    let (mut game, entities) = populated(1);
    let pinned = pin(&mut game, entities[0]);
    assert!(game.take::<Body>(entities[0]).is_none());
    assert!(game.has::<Body>(entities[0]));
    drop(pinned);
    assert!(game.take::<Body>(entities[0]).is_some());
}

#[test]
fn inserting_a_removed_member_again_replaces_it_in_place() {
    let (mut game, entities) = populated(1);
    let pinned = pin(&mut game, entities[0]);
    game.remove::<Body>(entities[0]).unwrap();
    game.insert(entities[0], body(5)).unwrap();
    assert_eq!((through(&pinned), probe::live()), (5, 1));
    drop(pinned);
    assert!(game.get::<Body>(entities[0]).unwrap().1.is_alive());
}

#[test]
fn an_absent_member_has_a_null_pointer() {
    let mut game = Game::default();
    let entity = game.spawn(Voice);
    let (body, voice) = pin(&mut game, entity).pointers();
    assert!(body.is_null() && !voice.is_null());
}

#[test]
fn pinning_needs_a_living_entity_with_a_record() {
    let mut game = Game::default();
    let entity = game.spawn(());
    assert!(matches!(game.sector_mut::<Record>().pin(entity), Err(Error::Missing { component: "Body", .. })));
    game.despawn(entity).unwrap();
    assert!(matches!(game.sector_mut::<Record>().pin(entity), Err(Error::Dead { .. })));
}

#[test]
fn a_pin_can_be_released_on_another_thread() {
    let (mut game, entities) = populated(1);
    let pinned = pin(&mut game, entities[0]);
    std::thread::spawn(move || drop(pinned)).join().unwrap();
    assert!(game.take::<Body>(entities[0]).is_some());
}

#[test]
fn the_drop_of_a_removed_member_may_use_the_world() {
    #[derive(Component)]
    struct Echo(ecs::SharedWorld<Hall>, std::sync::mpsc::Sender<f32>);
    impl Drop for Echo {
        fn drop(&mut self) {
            self.0.write().sector_mut::<(Echo,)>().compact();
            self.1.send(self.0.read().sector::<(Echo,)>().fragmentation()).unwrap();
        }
    }
    world! { struct Hall { components: [Echo], sectors: [(Echo,)] } }

    let (hall, (sender, heard)) = (ecs::SharedWorld::new(Hall::default()), std::sync::mpsc::channel());
    let entity = hall.write().spawn(Echo(hall.clone(), sender));
    let pinned = hall.write().sector_mut::<(Echo,)>().pin(entity).unwrap();
    hall.write().despawn(entity).unwrap();
    drop(pinned);
    assert_eq!(heard.try_recv(), Ok(0.0));
}
