//! Versions and stamps.

use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
#[component(versioned, stamped)]
struct Fuel(u32);

#[derive(Component, Clone, Copy, PartialEq)]
#[component(versioned, stamped, compare)]
struct Gear(u32);

#[derive(Component, Clone)]
struct Running;

#[derive(Clone, Default)]
struct Readings(Vec<(u64, u64, u64)>);

#[system]
#[filter(With<Running>)]
fn consume(#[write] fuel: &mut Fuel) {
    fuel.0 -= 1;
}

#[system]
fn cap(#[write] mut fuel: Mut<Fuel>) {
    if fuel.0 > 100 {
        fuel.0 = 100;
    }
}

#[system]
fn gauge(entity: Entity, #[read] _fuel: &Fuel, history: History<Fuel>, mut readings: ResMut<Readings>) {
    readings.0.push((history.version(entity).unwrap(), history.stamp(entity).unwrap(), history.tick()));
}

schedule! { Drive { stage drive { consume -> cap } } Gauge { stage gauge { gauge } } }
world! { struct Cars { components: [Fuel, Gear, Running], resources: [Readings], schedules: [Drive, Gauge] } }
world! { struct Grouped { components: [Fuel, Gear, Running], groups: [(Fuel, Gear)], schedules: [Drive] } }

#[test]
fn every_write_path_raises_the_version_of_that_entity_alone() {
    let mut cars = Grouped::default();
    let (car, parked) = (cars.spawn((Fuel(50), Gear(1), Running)), cars.spawn(Fuel(50)));
    let writes: [fn(&mut Grouped, Entity); 7] = [
        |cars, car| cars.set(car, Fuel(40)).unwrap(),
        |cars, car| cars.insert(car, Fuel(30)).unwrap(),
        |cars, car| cars.get_mut::<Fuel>(car).unwrap().0 = 20,
        |cars, _| cars.query_filtered_mut::<&mut Fuel, With<Running>>().iter_mut().for_each(|fuel| fuel.0 += 1),
        |cars, car| cars.query_mut::<Mut<Fuel>>().get_mut(car).unwrap().0 += 1,
        |cars, _| cars.group_mut::<(Fuel, Gear)>().slices_mut().0[0].0 += 1,
        |cars, _| cars.run::<Drive>(),
    ];
    for (number, write) in writes.iter().flat_map(|write| [write; 2]).enumerate() {
        write(&mut cars, car);
        assert_eq!(cars.version::<Fuel>(car), Some(number as u64 + 2), "write {}", number / 2);
    }
    assert_eq!(cars.version::<Fuel>(parked), Some(1));
}

#[test]
fn a_guard_that_is_only_read_leaves_the_version() {
    let mut cars = Cars::default();
    let car = cars.spawn(Fuel(50));
    assert_eq!(cars.get_mut::<Fuel>(car).unwrap().0, 50);
    cars.run::<Drive>();
    assert_eq!((cars.version::<Fuel>(car), cars.stamp::<Fuel>(car)), (Some(1), Some(0)));
}

#[test]
fn an_equal_write_to_a_compared_component_leaves_version_and_stamp() {
    let mut cars = Cars::default();
    let car = cars.spawn(Gear(1));
    cars.run::<Drive>();
    cars.set(car, Gear(1)).unwrap();
    assert_eq!((cars.version::<Gear>(car), cars.stamp::<Gear>(car)), (Some(1), Some(0)));
    cars.set(car, Gear(2)).unwrap();
    assert_eq!((cars.version::<Gear>(car), cars.stamp::<Gear>(car)), (Some(2), Some(1)));
}

#[test]
fn a_version_does_not_repeat_after_a_removal() {
    let mut cars = Cars::default();
    let car = cars.spawn(Gear(1));
    cars.remove::<Gear>(car).unwrap();
    assert_eq!((cars.version::<Gear>(car), cars.stamp::<Gear>(car)), (None, None));
    cars.shrink_to_fit();
    cars.insert(car, Gear(1)).unwrap();
    assert_eq!(cars.version::<Gear>(car), Some(2));
    cars.despawn(car).unwrap();
    let next = cars.spawn(Gear(1));
    assert_eq!((cars.version::<Gear>(car), cars.version::<Gear>(next)), (None, Some(3)));
}

#[test]
fn a_stamp_is_the_tick_of_the_last_change() {
    let mut cars = Cars::default();
    let car = cars.spawn((Fuel(50), Running));
    (0..3).for_each(|_| cars.run::<Drive>());
    cars.remove::<Running>(car).unwrap();
    (0..4).for_each(|_| cars.run::<Drive>());
    assert_eq!((cars.stamp::<Fuel>(car), cars.current_tick()), (Some(3), 7));
    cars.run::<Gauge>();
    assert_eq!(cars.resource::<Readings>().0, [(4, 3, 8)]);
}

#[test]
fn a_restore_sets_versions_and_stamps_back() {
    let mut cars = Cars::default();
    let car = cars.spawn((Fuel(50), Running));
    cars.run::<Drive>();
    let snapshot = cars.snapshot();
    (0..3).for_each(|_| cars.run::<Drive>());
    cars.restore(&snapshot);
    assert_eq!((cars.version::<Fuel>(car), cars.stamp::<Fuel>(car), snapshot.tick()), (Some(2), Some(1), 1));
}
