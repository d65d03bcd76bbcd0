//! Libraries whose types and systems have the same names.

use crate::formats::{FORMATS, Format};
use ecs::prelude::*;
use ecs::{DeltaReader, LoadError};

macro_rules! library {
    ($module:ident $name:ident $step:literal) => {
        mod $module {
            use ecs::prelude::*;
            use serde::{Deserialize, Serialize};

            #[derive(Clone, Default, Serialize, Deserialize)]
            pub struct Timer(pub u32);
            #[derive(Component, Clone, Serialize, Deserialize)]
            pub struct Source(pub u32);

            #[system]
            pub fn advance(mut total: Local<u32>, mut timer: ResMut<Timer>) {
                *total += $step;
                timer.0 = *total;
            }

            module! { pub trait $name { components: [Source], resources: [Timer] } }
        }
    };
}
library!(audio Audio 1);
library!(physics Physics 10);
library!(sound Audio 100);

schedule! {
    Alone { stage update { audio::advance } }
    Forward { stage update { audio::advance, physics::advance, sound::advance } }
    Backward { stage update { sound::advance, physics::advance, audio::advance } }
}
world! { struct One { include: [audio::Audio], schedules: [Alone] } }
world! { struct All { include: [audio::Audio, physics::Physics, sound::Audio], schedules: [Forward] } }
world! { struct Reversed { include: [sound::Audio, physics::Physics, audio::Audio], schedules: [Forward] } }
world! { struct Swapped { include: [sound::Audio, physics::Physics, audio::Audio], schedules: [Backward] } }

macro_rules! timers {
    ($world:expr) => {
        [
            $world.resource::<audio::Timer>().0,
            $world.resource::<physics::Timer>().0,
            $world.resource::<sound::Timer>().0,
        ]
    };
}

fn all() -> (All, Entity) {
    let mut all = All::default();
    let unit = all.spawn((audio::Source(1), physics::Source(2)));
    all.run::<Forward>();
    (all, unit)
}

#[test]
fn each_library_keeps_its_own_state_in_any_order() {
    let (mut all, unit) = all();
    for format in FORMATS {
        assert_eq!(format.reload::<Reversed>(&all).checksum(), all.checksum());
        let mut swapped: Swapped = format.reload(&all);
        assert_eq!((timers!(swapped), swapped.get::<physics::Source>(unit).unwrap().0), ([1, 10, 100], 2));
        swapped.run::<Backward>();
        assert_eq!(timers!(swapped), [2, 20, 200]);
    }
    let (bytes, mut replica) = (Format::Json.write(&all.delta(&mut DeltaReader::default())), Reversed::default());
    replica.apply_delta(&Format::Json.read(&bytes).unwrap()).unwrap();
    assert_eq!(timers!(replica), [1, 10, 100]);
}

#[test]
fn a_save_opens_after_a_library_with_the_same_names_is_added() {
    for format in FORMATS {
        let mut one = One::default();
        let unit = one.spawn(audio::Source(7));
        one.run::<Alone>();
        let mut swapped: Swapped = format.reload(&one);
        assert_eq!((timers!(swapped), swapped.get::<audio::Source>(unit).unwrap().0), ([1, 0, 0], 7));
        assert_eq!(swapped.spawn(audio::Source(8)), one.spawn(audio::Source(8)));
        swapped.run::<Backward>();
        assert_eq!(timers!(swapped), [2, 10, 100]);
    }
}

#[test]
fn only_the_state_of_a_removed_library_is_unknown() {
    let ((all, unit), mut one) = (all(), One::default());
    let skipped = Format::Postcard.load_skipping(&mut one, &Format::Postcard.write(&all.save())).unwrap();
    let resources = ["resource:Physics::Timer", "resource:lockstep::namesakes::sound::Audio::Timer"];
    assert_eq!(
        skipped,
        [&["component:Physics::Source", "local:advance@2", "local:advance@3"], &resources[..]].concat()
    );
    one.run::<Alone>();
    assert_eq!((one.resource::<audio::Timer>().0, one.get::<audio::Source>(unit).unwrap().0), (2, 1));
}

#[test]
fn format_1_cannot_say_whose_a_name_was() {
    let save = br#"{"format": 1, "resource:Timer": {"value": 1, "seen_by": []}}"#;
    let error = Format::Json.load(&mut All::default(), save).unwrap_err();
    assert!(matches!(&error, LoadError::Ambiguous { cause, .. } if cause.contains("`resource:Timer`")), "{error}");
}
