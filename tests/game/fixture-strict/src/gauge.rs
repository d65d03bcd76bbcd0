//! A generic module with a private state, and a schedule of its own.

use ecs::NextState;
use ecs::prelude::*;

/// What a gauge can measure.
pub trait Amount: Copy + Default + PartialOrd + Send + Sync + 'static {}

impl<T: Copy + Default + PartialOrd + Send + Sync + 'static> Amount for T {}

/// What the gauge shows.
#[derive(Debug, Default)]
pub struct Reading<T>(pub T);

/// The highest reading that raises no alarm.
#[derive(Debug, Default)]
pub struct Limit<T>(pub T);

/// The reading that has gone over the limit.
#[derive(Clone, Debug, PartialEq)]
pub struct Alarm<T>(pub T);

#[derive(PartialEq)]
enum Needle<T> {
    Low,
    High(core::marker::PhantomData<T>),
}

#[system]
fn compare<T: Amount>(reading: Res<'_, Reading<T>>, limit: Res<'_, Limit<T>>, mut next: NextState<'_, Needle<T>>) {
    next.set(if reading.0 > limit.0 { Needle::High(core::marker::PhantomData) } else { Needle::Low });
}

#[system]
fn ring<T: Amount>(reading: Res<'_, Reading<T>>, mut alarms: EventWriter<'_, Alarm<T>>) {
    alarms.send(Alarm(reading.0));
}

schedule! {
    /// Raises one alarm each time that the reading goes over the limit.
    pub Measure<T: Amount> {
        stage compare { compare::<T> }
        transition Needle<T> { enter Needle::High(_) { ring::<T> } exit _ {} }
    }
}

module! {
    /// All that [`Measure`] needs, and that schedule itself.
    pub trait Gauge<T: Amount> {
        resources: [Reading<T>, Limit<T>],
        states: [Needle<T> = Needle::Low],
        events: [#[external] Alarm<T>],
        schedules: [Measure<T>],
    }
}
