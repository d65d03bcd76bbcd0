//! The library in a small world of its own.

use std::num::NonZeroU8;

use ecs::On;
use ecs::prelude::*;
use ecs_collisions::*;

/// Whether a touch began or ended, its sensor and its body.
type Log = Vec<(bool, Entity, Entity)>;

#[system]
fn log_touch(touch: On<Touched>, mut log: ResMut<Log>) {
    log.push((true, touch.by, touch.entity()));
}

#[system]
fn log_release(release: On<Released>, mut log: ResMut<Log>) {
    log.push((false, release.by, release.entity()));
}

schedule! { Tick { include Step } }
world! { struct Lab { include: [Collisions], resources: [Log], observers: [log_touch, log_release], schedules: [Tick] } }

const BODY: Body = Body { radius: 0.4 };
const SENSOR: Sensor = Sensor { radius: 0.1 };

fn step(lab: &mut Lab) -> Log {
    lab.run::<Tick>();
    assert_eq!(lab.skipped_commands(), []);
    std::mem::take(&mut lab.resource_mut::<Log>())
}

#[test]
fn sub_steps_catch_what_one_step_jumps_over() {
    for (steps, is_caught) in [(1, false), (4, true)] {
        let mut lab = Lab::default();
        lab.resource_mut::<SubSteps>().0 = NonZeroU8::new(steps).unwrap();
        let (body, sensor) = (lab.spawn((BODY, Position(2.0, 0.0))), lab.spawn((SENSOR, Velocity(4.0, 0.0))));
        let expected = if is_caught { vec![(true, sensor, body), (false, sensor, body)] } else { vec![] };
        assert_eq!(step(&mut lab), expected);
        assert_eq!(lab.get(sensor), Some(&Position(4.0, 0.0)));
    }
}

#[test]
fn a_fragile_sensor_touches_only_one_body() {
    let mut lab = Lab::default();
    let (bodies, bullet) = (lab.spawn_batch([BODY, BODY]), lab.spawn((SENSOR, Fragile)));
    assert_eq!(step(&mut lab), [(true, bullet, bodies[0]), (false, bullet, bodies[0])]);
    assert!(!lab.contains(bullet));
}

#[test]
fn a_touch_is_reported_once_and_ends_when_either_circle_goes() {
    let ends: [fn(&mut Lab, Entity, Entity) -> _; 3] = [
        |lab, sensor, _| lab.despawn(sensor),
        |lab, sensor, _| lab.remove::<Sensor>(sensor),
        |lab, _, body| lab.remove::<Body>(body),
    ];
    for end in ends {
        let mut lab = Lab::default();
        let (body, sensor) = (lab.spawn(BODY), lab.spawn(SENSOR));
        assert_eq!([step(&mut lab), step(&mut lab)].concat(), [(true, sensor, body)]);
        end(&mut lab, sensor, body).unwrap();
        assert_eq!(step(&mut lab), [(false, sensor, body)]);
        assert!(lab.relations::<Touches>().is_empty());
    }
}

#[test]
fn an_entity_does_not_touch_itself() {
    let mut lab = Lab::default();
    lab.spawn((BODY, SENSOR));
    assert_eq!(step(&mut lab), []);
}

/// The crowd makes the search slow enough to be shared among threads.
#[test]
fn a_crowd_collides_in_one_order_on_one_and_two_threads() {
    let [one, two] = [1, 2].map(|threads| {
        let mut lab = Lab::default();
        for row in (0..400u16).map(f32::from) {
            lab.spawn((BODY, Position(row % 5.0, row)));
            lab.spawn((SENSOR, Position(-1.0, row), Velocity(1.0, 0.0)));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| ((0..6).flat_map(|_| step(&mut lab)).collect::<Log>(), lab.checksum()))
    });
    assert_eq!(one.0.len(), 800);
    assert_eq!(one, two);
}
