//! Fields that are tracked and versioned apart.

use crate::sim::{Body, unit};
use ecs::prelude::*;

#[derive(Clone, Debug, Default, PartialEq)]
struct Told {
    moved: Vec<Entity>,
    turned: Vec<Entity>,
    written: Vec<Entity>,
}

#[system]
fn watch(
    moved: Query<Entity, Changed<field!(Body.position)>>,
    turned: Query<Entity, Changed<field!(Body.heading)>>,
    written: Query<Entity, Changed<Body>>,
    mut told: ResMut<Told>,
) {
    *told = Told { moved: moved.iter().collect(), turned: turned.iter().collect(), written: written.iter().collect() };
}

#[system]
fn spin(#[write] body: &mut Body) {
    body.heading += 1.0;
}

schedule! { Watch { stage watch { watch } } Spin { stage spin { spin } } }
world! { struct Field { components: [Body], resources: [Told], schedules: [Watch, Spin] } }

fn watched(field: &mut Field) -> [Vec<Entity>; 3] {
    field.run::<Watch>();
    let told = field.resource::<Told>().clone();
    [told.moved, told.turned, told.written]
}

fn pair() -> (Field, Entity, Entity) {
    let mut field = Field::default();
    let [a, b] = [0, 1].map(|n| field.spawn(unit(n).0));
    assert_eq!(watched(&mut field), [[a, b], [a, b], [a, b]]);
    (field, a, b)
}

#[test]
fn a_unit_that_only_turned_has_not_moved() {
    let (mut field, a, b) = pair();
    field.run::<Spin>();
    field.get_mut::<Body>(b).unwrap().position.x += 1.0;
    assert_eq!(watched(&mut field), [vec![b], vec![a, b], vec![a, b]]);
    assert_eq!(watched(&mut field), [[], [], []]);
}

#[test]
fn a_field_that_went_back_to_its_value_is_unchanged() {
    let (mut field, a, _) = pair();
    [5.0, 0.0].into_iter().for_each(|heading| field.get_mut::<Body>(a).unwrap().heading = heading);
    assert_eq!(watched(&mut field), [vec![], vec![], vec![a]]);
}

#[test]
fn inserting_the_same_value_again_changes_every_field() {
    let (mut field, a, _) = pair();
    let body = field.take::<Body>(a).unwrap();
    field.insert(a, body).unwrap();
    assert_eq!(watched(&mut field), [[a], [a], [a]]);
}

#[test]
fn each_field_has_its_own_version_and_stamp() {
    let (mut field, a, _) = pair();
    (0..2).for_each(|_| field.run::<Spin>());
    let position = (field.version::<field!(Body.position)>(a), field.stamp::<field!(Body.position)>(a));
    let heading = (field.version::<field!(Body.heading)>(a), field.stamp::<field!(Body.heading)>(a));
    assert_eq!((position, heading), ((Some(1), Some(0)), (Some(3), Some(3))));
    assert_eq!(field.version::<Body>(a), Some(3));
}

#[test]
fn a_snapshot_keeps_the_values_that_filters_compare_with() {
    let (mut field, a, b) = pair();
    field.run::<Spin>();
    let snapshot = field.snapshot();
    watched(&mut field);
    field.restore(&snapshot);
    field.get_mut::<Body>(a).unwrap().heading = 0.0;
    assert_eq!(watched(&mut field), [vec![], vec![b], vec![a, b]]);
}
