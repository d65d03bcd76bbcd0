//! Panics at every call of user code in turn, through a script that uses most of a world.

use ecs::DeltaReader;
use ecs::prelude::*;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

thread_local! {
    /// How many calls of user code there were, and which of them panics.
    static CALLS: Cell<usize> = const { Cell::new(0) };
    static FAILING_CALL: Cell<Option<usize>> = const { Cell::new(None) };
    /// Whether each value that was ever made is alive.
    static ALIVE: RefCell<Vec<bool>> = const { RefCell::new(Vec::new()) };
}

/// The payload of a planned panic.
struct Fault;

fn may_fail() {
    if Some(CALLS.replace(CALLS.get() + 1)) == FAILING_CALL.get() {
        resume_unwind(Box::new(Fault));
    }
}

/// A number that notices being used or dropped after its drop. It owns no memory, so a leak is harmless.
#[derive(Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
struct Value {
    number: u32,
    serial: usize,
}

impl Value {
    fn read(&self) -> u32 {
        if !ALIVE.with_borrow(|alive| alive[self.serial]) {
            // A panic would start the cleanup that is at fault again, perhaps without end.
            _ = writeln!(std::io::stderr(), "a value was used after its drop");
            std::process::abort();
        }
        self.number
    }
}

impl From<u32> for Value {
    fn from(number: u32) -> Self {
        ALIVE.with_borrow_mut(|alive| {
            alive.push(true);
            Self { number, serial: alive.len() - 1 }
        })
    }
}

impl From<Value> for u32 {
    fn from(value: Value) -> Self {
        value.read()
    }
}

impl Default for Value {
    fn default() -> Self {
        may_fail();
        0.into()
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        may_fail();
        self.read().into()
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        may_fail();
        self.read() == other.read()
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        self.read();
        ALIVE.with_borrow_mut(|alive| alive[self.serial] = false);
        may_fail();
    }
}

#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
#[component(compare, versioned, stamped, requires(Follower))]
struct Leader(Value);
#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Follower(Value);
#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(one_target, despawn_sources)]
struct Link(Value);
#[derive(Clone, Serialize, Deserialize)]
struct Note(Value);

fn leader(number: u32) -> Leader {
    Leader(number.into())
}

fn noted<W: Parts>(mut hook: Hook<'_, W>, _: Entity, leader: &Leader) {
    hook.send(Note(leader.0.clone()));
}

module! {
    trait Parts {
        components: [#[on_add(noted)] #[on_remove(noted)] Leader, Follower],
        resources: [Value],
        events: [#[limit(2)] Note],
        relations: [Link],
    }
}

#[system]
#[filter(Changed<Leader>)]
fn follow(#[write] leader: &mut Leader, #[write] follower: &mut Follower, mut notes: EventWriter<Note>) {
    follower.0 = leader.0.clone();
    leader.0.number += 1;
    notes.send(Note(follower.0.clone()));
}

#[system]
fn replace<W: Parts>(leaders: Query<Entity, With<Leader>>, mut spawner: Spawner<W>, mut commands: Commands<W>) {
    let new = spawner.spawn(leader(7));
    if let Some(old) = leaders.iter().next() {
        commands.relate(new, old, Link(8.into()));
        commands.remove::<Leader>(old);
    }
    may_fail();
}

#[system]
fn audit(mut notes: EventReader<Note>, mut gone: Removed<Leader>, mut cut: RemovedEdges<Link>, last: Local<Value>) {
    notes.read().for_each(|note| _ = note.0.read());
    gone.read().filter_map(|(_, leader)| leader).for_each(|leader| _ = leader.0.read());
    cut.read().for_each(|(_, _, link)| _ = link.0.read());
    last.read();
}

schedule! {
    Tick { stage only { follow -> (replace, audit) } }
    Draw { stage only { audit } }
}

/// Runs a step. A planned panic is caught, and any other fails the test.
fn attempt<R>(step: impl FnOnce() -> R) -> Option<R> {
    let result = catch_unwind(AssertUnwindSafe(step));
    result.map_err(|payload| payload.downcast::<Fault>().unwrap_or_else(|other| resume_unwind(other))).ok()
}

/// Reads every value, by query and by id.
fn assert_consistent(game: &impl Parts) {
    for (entity, leader, follower) in &game.query::<(Entity, Option<&Leader>, Option<&Follower>)>() {
        assert_eq!(game.get::<Leader>(entity).map(|it| it.0.read()), leader.map(|it| it.0.read()));
        assert_eq!(game.get::<Follower>(entity).map(|it| it.0.read()), follower.map(|it| it.0.read()));
        let mut links = game.relations::<Link>().targets(entity);
        assert_eq!(game.has::<Outgoing<Link>>(entity), links.len() > 0);
        assert!(links.all(|(target, link)| game.contains(target) && link.0.read() > 0));
    }
    assert!(game.query::<(Entity, &Leader, &Follower)>().iter().all(|(entity, ..)| game.contains(entity)));
    assert_eq!(game.query::<Entity>().count(), game.len());
    game.resource::<Value>().read();
}

fn script<W>()
where
    W: Parts + Default + ecs::Runs<Tick> + ecs::Runs<Draw> + ecs::Rollback + ecs::Persist + ecs::Replicate,
{
    let (Some(mut game), Some(mut replica)) = (attempt(W::default), attempt(W::default)) else { return };
    game.set_parallel(false);
    let ids = [(); 4].map(|()| game.spawn(()));
    let (mut snapshot, mut saved, mut reader) = (None, None, DeltaReader::default());
    let mut step = |action: &mut dyn FnMut(&mut W)| {
        attempt(|| action(&mut game));
        assert_consistent(&game);
    };
    for entity in ids {
        step(&mut |game| _ = game.insert(entity, leader(1)));
    }
    for (source, target) in [(0, 1), (0, 1), (0, 2), (1, 2)] {
        step(&mut |game| _ = game.relate(ids[source], ids[target], Link(2.into())));
    }
    for _ in 0..2 {
        step(&mut |game| game.run::<Tick>());
        step(&mut |game| game.run::<Draw>());
        step(&mut |game| _ = game.insert(ids[2], (leader(3), Follower(4.into()))));
        step(&mut |game| _ = replica.apply_delta(&game.delta(&mut reader)));
        assert_consistent(&replica);
    }
    step(&mut |game| snapshot = Some(game.snapshot()));
    step(&mut |game| saved = Some(postcard::to_allocvec(&game.save()).unwrap()));
    step(&mut |game| _ = game.take::<Follower>(ids[3]));
    step(&mut |game| _ = game.despawn(ids[2]));
    step(&mut |game| snapshot.iter().for_each(|snapshot| game.restore(snapshot)));
    step(&mut |game| game.run::<Tick>());
    step(&mut |game| snapshot.iter_mut().for_each(|snapshot| game.snapshot_into(snapshot)));
    step(&mut |game| saved.iter().for_each(|it| game.load(&mut postcard::Deserializer::from_bytes(it)).unwrap()));
    step(&mut |game| game.run::<Draw>());
    step(&mut |game| snapshot.iter().for_each(|snapshot| game.restore(snapshot)));
    step(&mut |game| game.shrink_to_fit());
    step(&mut |game| game.run::<Tick>());
    step(&mut |game| game.clear());
    attempt(|| drop((game, replica, snapshot)));
}

fn fail_each_call_of(script: fn()) {
    script();
    let calls = CALLS.get();
    assert!(calls > 100);
    assert!(ALIVE.take().iter().all(|alive| !alive), "without a panic, nothing leaks");
    for call in 0..calls {
        CALLS.set(0);
        FAILING_CALL.set(Some(call));
        script();
        assert!(CALLS.get() > call);
    }
}

macro_rules! test_with_layout {
    ($name:ident, $($layout:tt)*) => {
        #[test]
        fn $name() {
            world! { struct Game { include: [Parts], schedules: [Tick], views: [Draw], $($layout)* } }
            fail_each_call_of(script::<Game>);
        }
    };
}

test_with_layout!(blocks_stay_usable_after_a_panic_in_any_call,);
test_with_layout!(a_group_stays_usable_after_a_panic_in_any_call, groups: [(Leader, Follower)]);
test_with_layout!(a_sector_stays_usable_after_a_panic_in_any_call, sectors: [(Leader, Follower)]);
