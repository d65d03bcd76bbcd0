//! The sections that only some worlds write are as frozen as the others.

use crate::formats::Format;
use ecs::DespawnOnExit;
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Day,
    Night,
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Age(u32);

#[system]
fn grow(#[write] age: &mut Age) {
    age.0 += 1;
}

schedule! { Tick { transition Phase {} stage update { grow } } }
world! { struct Garden { components: [Age], states: [Phase], schedules: [Tick] } }

const FIXTURES: [(Format, &[u8]); 2] = [
    (Format::Postcard, include_bytes!("../../fixtures/format-2-optional.postcard")),
    (Format::Json, include_bytes!("../../fixtures/format-2-optional.json")),
];

/// A world with an id partition and a request for the night, and its growing, disabled and short-lived entities.
fn garden() -> (Garden, [Entity; 3]) {
    let mut garden = Garden::default();
    garden.set_id_partition(64..256).unwrap();
    let plants = [garden.spawn(Age(0)), garden.spawn(Age(10)), garden.spawn((Age(20), DespawnOnExit(Phase::Day)))];
    garden.disable(plants[1]).unwrap();
    garden.run::<Tick>();
    garden.set_state(Phase::Night);
    (garden, plants)
}

#[test]
fn a_partition_a_request_and_a_disabled_entity_still_open() {
    for (format, bytes) in FIXTURES {
        let (mut loaded, (saved, plants)) = (Garden::default(), garden());
        format.load(&mut loaded, bytes).unwrap();
        assert_eq!((loaded.checksum(), loaded.id_partition()), (saved.checksum(), saved.id_partition()));
        loaded.run::<Tick>();
        assert_eq!(*loaded.resource::<Phase>(), Phase::Night);
        assert_eq!(plants.map(|plant| loaded.get::<Age>(plant).copied()), [Some(Age(2)), Some(Age(10)), None]);
    }
}

#[test]
fn they_are_still_written_alike() {
    for (format, bytes) in FIXTURES {
        assert_eq!(format.write(&garden().0.save()), bytes);
    }
}
