//! Saves that were written by another version of the program.

use crate::formats::{FORMATS, Format};
use crate::sim::*;
use ecs::LoadError;
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

#[test]
fn a_save_opens_after_a_component_is_added() {
    for format in FORMATS {
        let mut game = played::<Game>(100, 7);
        let mut extended: Extended = format.reload(&game);
        assert_eq!(extended.checksum(), game.checksum());
        assert_eq!(future(&mut extended, 1), future(&mut game, 1));
    }
}

#[test]
fn a_save_opens_after_the_layout_changes() {
    for format in FORMATS {
        let (game, packed) = (played::<Game>(100, 7), played::<Packed>(100, 7));
        let regrouped: Packed = format.reload(&game);
        assert_eq!((listing(&regrouped), regrouped.checksum()), (listing(&game), game.checksum()));
        assert_eq!(regrouped.group::<(Body, Speed)>().len(), game.query::<(&Body, &Speed)>().count());
        assert_eq!(listing(&format.reload::<Game>(&packed)), listing(&packed));
    }
}

#[test]
fn an_unknown_component_is_named_unless_it_is_skipped() {
    for format in FORMATS {
        let (mut extended, mut game) = (played::<Extended>(10, 3), played::<Game>(4, 1));
        let guard = extended.spawn((Shield(3), Health(5)));
        let (bytes, before) = (format.write(&extended.save()), game.checksum());
        let error = format.load(&mut game, &bytes).unwrap_err();
        assert!(matches!(&error, LoadError::Unknown { sections, .. } if sections == &["component:Shield"]));
        assert!(error.to_string().starts_with("this world has no place for `component:Shield`"));
        assert_eq!(game.checksum(), before);
        assert_eq!(format.load_skipping(&mut game, &bytes).unwrap(), ["component:Shield"]);
        assert_eq!((listing(&game), game.get::<Health>(guard)), (listing(&extended), Some(&Health(5))));
    }
}

#[test]
fn a_component_that_was_never_used_need_not_be_known() {
    let extended = played::<Extended>(10, 3);
    FORMATS.iter().for_each(|format| assert_eq!(format.reload::<Game>(&extended).checksum(), extended.checksum()));
}

#[derive(Component, Serialize, Deserialize)]
#[component(versioned)]
struct Velocity(f32);

#[derive(Serialize, Deserialize)]
struct Difficulty(u8);

#[system]
fn tally(speeds: Query<Entity, Changed<Speed>>, mut total: Local<u32>, mut trace: ResMut<Trace>) {
    *total += speeds.count() as u32;
    trace.0 = *total;
}

#[system]
fn gust(mut calls: Local<u8>, mut pings: EventReader<Ping>, mut wind: ResMut<Wind>) {
    *calls += 1;
    wind.0 = f32::from(*calls) + 10.0 * pings.read().count() as f32;
}

#[system(name = "tally")]
fn census(speeds: Query<Entity, Changed<Velocity>>, mut total: Local<u32>, mut trace: ResMut<Trace>) {
    *total += speeds.count() as u32;
    trace.0 = *total;
}

#[system]
fn newcomer(speeds: Query<Entity, Added<Velocity>>, mut difficulty: ResMut<Difficulty>) {
    difficulty.0 += speeds.count() as u8;
}

schedule! {
    Count { stage count { tally } }
    Blow { stage blow { gust } }
    Renamed { stage first { newcomer, gust } stage second { census } }
}

world! {
    struct Old {
        components: [Speed, Health],
        resources: [Trace, Wind],
        events: [Ping, Died],
        relations: [Hates, ChildOf],
        schedules: [Count, Blow],
    }
}

world! {
    struct Reordered {
        schedules: [Blow, Count],
        relations: [ChildOf, Hates],
        events: [Died, Ping],
        resources: [Wind, Trace],
        components: [Health, Speed],
    }
}

world! {
    struct New {
        components: [Health, #[name("Speed")] Velocity],
        resources: [Difficulty = Difficulty(100), Trace, Wind],
        events: [Ping],
        relations: [Hates],
        schedules: [Renamed],
    }
}

world! {
    struct Reduced {
        components: [Speed, Health],
        resources: [Trace, Wind],
        events: [Ping],
        relations: [Hates],
        schedules: [Count],
    }
}

/// Three units, of which one changed since `tally` ran, and an unread event.
fn old() -> (Old, Entity) {
    let mut old = Old::default();
    let units = old.spawn_batch((0..3).map(|n| (Speed(n as f32), Health(n))));
    old.relate(units[0], units[1], Hates(4)).unwrap();
    old.run::<Count>();
    old.run::<Blow>();
    old.set(units[2], Speed(7.0)).unwrap();
    old.send(Ping);
    (old, units[2])
}

#[test]
fn the_order_of_the_lists_shows_in_neither_saves_nor_checksums() {
    for format in FORMATS {
        let (mut old, _) = old();
        let mut reordered: Reordered = format.reload(&old);
        assert_eq!(format.write(&reordered.save()), format.write(&old.save()));
        assert_eq!(reordered.spawn((Speed(0.0), Health(0))), old.spawn((Speed(0.0), Health(0))));
        assert_eq!(reordered.checksum(), old.checksum());
    }
}

#[test]
fn stable_names_carry_state_across_renames_and_what_is_new_starts_afresh() {
    for format in FORMATS {
        let (old, unit) = old();
        let mut new: New = format.reload(&old);
        assert_eq!((new.get::<Velocity>(unit).unwrap().0, new.version::<Velocity>(unit)), (7.0, Some(1)));
        new.run::<Renamed>();
        assert_eq!((new.resource::<Trace>().0, new.resource::<Wind>().0), (4, 12.0));
        assert_eq!(new.resource::<Difficulty>().0, 103);
    }
}

#[test]
fn the_local_of_a_removed_system_is_unknown_data() {
    let bytes = Format::Postcard.write(&old().0.save());
    assert_eq!(Format::Postcard.load_skipping(&mut Reduced::default(), &bytes).unwrap(), ["local:gust"]);
}
