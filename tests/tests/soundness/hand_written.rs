//! Implementations by hand that contradict themselves.

use crate::panic_message;
use ecs::__private::{Formed, Listable, Parts, Requirement, Single, Tracking};
use ecs::prelude::*;
use std::marker::PhantomData;

/// Asks to be compared, and gives no way to keep a copy.
struct Uncopied(String);

impl Component for Uncopied {
    const TRACKING: Tracking =
        Tracking { compare: true, versioned: false, stamped: false, fields: 0, field_names: &[] };
}

impl Formed for Uncopied {
    type Form = Single;
}

impl<W: 'static> Listable<W> for Uncopied {
    const REQUIRED: &'static [Requirement] = &[];
}

/// Claims versions, and keeps none.
#[derive(Component)]
struct Unversioned;

impl ecs::Versioned for Unversioned {}

#[derive(Component, Clone, PartialEq)]
#[component(compare, versioned)]
struct Counted(u32);

/// A field that `Counted` does not have.
struct Missing;

impl ecs::Tracked for Missing {
    type Component = Counted;
    const PART: usize = 9999;
}

/// Passes for a bundle by taking the one form that every type has.
struct Armed<Form>(PhantomData<fn() -> Form>);

impl<Form> Formed for Armed<Form> {
    type Form = Form;
}

impl<Form> Drop for Armed<Form> {
    fn drop(&mut self) {
        panic!("between two components");
    }
}

fn armed<Form>() -> Armed<Form>
where
    u8: Parts<Game, Form>,
{
    Armed(PhantomData)
}

#[system]
fn observe(_: Query<Entity, Changed<Uncopied>>) {}

schedule! { Observe { stage only { observe } } }

world! { struct Game { components: [Uncopied, Unversioned, Counted], schedules: [Observe] } }

#[test]
fn comparing_a_component_that_cannot_be_cloned_panics() {
    let mut game = Game::default();
    let entity = game.spawn(Uncopied("kept".into()));
    assert_eq!(panic_message(|| game.run::<Observe>()), "a compared component can be cloned");
    assert_eq!(game.take::<Uncopied>(entity).unwrap().0, "kept");
}

#[test]
fn a_component_that_only_claims_versions_has_none() {
    let mut game = Game::default();
    let entity = game.spawn(Unversioned);
    assert_eq!(game.version::<Unversioned>(entity), None);
}

#[test]
fn a_field_that_does_not_exist_reads_nothing_out_of_bounds() {
    let mut game = Game::default();
    let (booked, written) = (game.spawn(Counted(1)), game.spawn(Counted(2)));
    game.set(written, Counted(3)).unwrap();
    assert_eq!(game.version::<Counted>(booked), Some(1));
    assert_eq!(game.version::<Missing>(booked), Some(0));
}

#[test]
fn a_false_bundle_runs_no_code_during_a_spawn() {
    let mut game = Game::default();
    let entity = game.spawn((armed(), Counted(7)));
    assert_eq!(game.get::<Counted>(entity).unwrap().0, 7);
}
