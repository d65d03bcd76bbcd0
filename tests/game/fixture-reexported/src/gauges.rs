//! Two instances of another crate's generic module, with arguments that are foreign too.

use fixture_engine::prelude::*;
use fixture_strict::gauge::{Alarm, Gauge, Limit, Measure, Reading};

schedule! { Tick { include Measure<u8> include Measure<f32> } }
world! {
    struct Plant {
        include: [Gauge<u8>, fixture_strict::gauge::Gauge<f32>],
        resources: [#[overrides] Limit<u8> = Limit(10)],
        schedules: [Tick],
    }
}

#[test]
fn a_private_state_of_a_generic_library_changes_in_another_crates_schedule() {
    let mut plant = Plant::default();
    for reading in [5, 11, 12, 3, 20] {
        plant.resource_mut::<Reading<u8>>().0 = reading;
        plant.run::<Tick>();
    }
    assert_eq!(plant.drain::<Alarm<u8>>().collect::<Vec<_>>(), [Alarm(11), Alarm(20)]);
    plant.resource_mut::<Reading<f32>>().0 = 0.5;
    plant.run::<Measure<f32>>();
    assert_eq!(plant.drain::<Alarm<f32>>().collect::<Vec<_>>(), [Alarm(0.5)]);
}
