//! The systems and hooks under test. `model_systems` says what each should do.

use crate::values::{A, B, C, D, Edit, Likes, Needs, R, Shape, Value, Z, make_edit, with_shape};
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

/// Who made a [`Note`]. The systems come first, in the order in which they run.
pub mod by {
    pub const EARLY_A: u8 = 0;
    pub const INTEGRATE: u8 = 1;
    pub const NUDGE: u8 = 2;
    pub const CYCLE: u8 = 3;
    pub const AGE: u8 = 4;
    pub const BLEND: u8 = 5;
    pub const COURT: u8 = 6;
    pub const SETTLE: u8 = 7;
    pub const CHANGED_A: u8 = 8;
    pub const ADDED_A: u8 = 9;
    pub const UNTAGGED_B: u8 = 10;
    pub const CHANGED_C: u8 = 11;
    pub const RARE_C: u8 = 12;
    pub const EITHER: u8 = 13;
    pub const REMOVED_C: u8 = 14;
    pub const REMOVED_D: u8 = 15;
    pub const RARE_REMOVED_D: u8 = 16;
    pub const PINGS: u8 = 17;
    pub const RARE_PINGS: u8 = 18;
    pub const ADDED_LIKES: u8 = 19;
    pub const REMOVED_LIKES: u8 = 20;
    pub const ORPHANED: u8 = 21;
    pub const HOOK: u8 = 22;
    pub const COUNT: usize = 23;
}

/// Something that a system or a hook saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Note {
    pub by: u8,
    pub entity: Entity,
    pub seen: Seen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Seen {
    Entity,
    Value(u32),
    Replaced(u32, u32),
    Removed(Option<u32>),
    Edge(Entity, u32),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ping(pub Entity);

/// What the next run is to do.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Script {
    /// A bit for each system of `Tick` that runs.
    pub enabled: u32,
    pub spawns: Vec<(Shape, u32)>,
    #[serde(skip)]
    pub edits: Vec<Edit>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Spawned(pub Vec<Entity>);

module! {
    pub trait Common {
        components: [A, B, C, Z],
        resources: [Script, Spawned],
        events: [Ping, #[external] Note],
        relations: [Likes, ChildOf, Needs],
        indexes: [A, #[ordered] B, C],
    }
}

pub fn added<W: Common>(mut hook: Hook<W>, entity: Entity, d: &D) {
    hook.send(Note { by: by::HOOK, entity, seen: Seen::Value(d.0) });
}

pub fn replaced<W: Common>(mut hook: Hook<W>, entity: Entity, old: &D, new: &D) {
    hook.send(Note { by: by::HOOK, entity, seen: Seen::Replaced(old.0, new.0) });
}

pub fn removed<W: Common>(mut hook: Hook<W>, entity: Entity, d: &D) {
    hook.send(Note { by: by::HOOK, entity, seen: Seen::Removed(Some(d.0)) });
}

#[system]
fn on<const BY: u8>(script: Res<Script>) -> bool {
    script.enabled >> BY & 1 == 1
}

#[system]
fn integrate(#[write] a: &mut A, #[read] b: &B) {
    a.0 = a.0.wrapping_add(b.number());
}

#[system(parallel)]
fn nudge(#[write] mut b: Mut<B>, #[read] a: &A) {
    if a.0.is_multiple_of(3) {
        *b = B::new(b.number().wrapping_add(1));
    }
}

#[system(parallel(grain = 7))]
#[filter(Without<Z>)]
fn cycle<W: Common>(
    entity: Entity,
    #[write] c: &mut C,
    #[read] a: Option<&A>,
    mut commands: Commands<W>,
    mut pings: EventWriter<Ping>,
) {
    let step = a.map_or(1, |a| a.0 % 8);
    *c = C::new(c.number() + step);
    if step == 5 {
        commands.insert(entity, Z);
        pings.send(Ping(entity));
    }
}

#[system]
fn age(mut query: Query<(Option<Mut<R>>, &mut D)>) {
    for (r, d) in &mut query {
        d.0 = d.0.wrapping_add(1);
        if let Some(mut r) = r.filter(|_| d.0.is_multiple_of(2)) {
            r.0 = d.0;
        }
    }
}

#[system]
fn blend(mut query: Query<(&mut B, &A), With<Z>>) {
    for (bs, as_) in query.chunks_mut() {
        assert_eq!(bs.len(), as_.len());
        bs.iter_mut().zip(as_).for_each(|(b, a)| b.0 ^= u64::from(a.0));
    }
}

#[system]
fn court(#[edge] likes: &mut Likes, #[write] a: &mut A, #[target] b: &B) {
    likes.0 = likes.0.wrapping_add(b.number());
    a.0 = a.0.rotate_left(1) ^ likes.0;
}

/// Observes what it writes.
#[system]
#[filter(Changed<B>)]
fn settle(entity: Entity, #[write] mut b: Mut<B>, mut notes: EventWriter<Note>) {
    notes.send(Note { by: by::SETTLE, entity, seen: Seen::Value(b.number()) });
    if b.0 % 2 == 1 {
        b.0 /= 2;
    }
}

#[system]
#[filter(Changed)]
fn changed<T: Value, const BY: u8>(entity: Entity, #[read] value: &T, mut notes: EventWriter<Note>) {
    notes.send(Note { by: BY, entity, seen: Seen::Value(value.number()) });
}

#[system(parallel)]
#[filter(Added)]
fn added_a(entity: Entity, #[read] a: &A, mut notes: EventWriter<Note>) {
    notes.send(Note { by: by::ADDED_A, entity, seen: Seen::Value(a.0) });
}

type UntaggedChange = (Changed<B>, Without<Z>);

#[system]
fn untagged_b(query: Query<(Entity, &B), UntaggedChange>, mut notes: EventWriter<Note>) {
    assert_eq!(query.count(), query.iter().count());
    for (entity, b) in &query {
        notes.send(Note { by: by::UNTAGGED_B, entity, seen: Seen::Value(b.number()) });
    }
}

#[system]
#[filter(Or<(Added<D>, Changed<R>)>)]
fn either(entity: Entity, mut notes: EventWriter<Note>) {
    notes.send(Note { by: by::EITHER, entity, seen: Seen::Entity });
}

#[system]
fn removals<T: Value, const BY: u8>(mut reader: Removed<T>, mut notes: EventWriter<Note>) {
    for (entity, last) in reader.read() {
        notes.send(Note { by: BY, entity, seen: Seen::Removed(last.map(T::number)) });
    }
}

#[system]
fn pings<const BY: u8>(mut reader: EventReader<Ping>, mut notes: EventWriter<Note>) {
    reader.read().for_each(|ping| notes.send(Note { by: BY, entity: ping.0, seen: Seen::Entity }));
}

#[system]
fn added_likes(mut reader: AddedEdges<Likes>, mut notes: EventWriter<Note>) {
    for (entity, target) in reader.read() {
        notes.send(Note { by: by::ADDED_LIKES, entity, seen: Seen::Edge(target, 0) });
    }
}

#[system]
fn removed_likes(mut reader: RemovedEdges<Likes>, mut notes: EventWriter<Note>) {
    for (entity, target, likes) in reader.read() {
        notes.send(Note { by: by::REMOVED_LIKES, entity, seen: Seen::Edge(target, likes.0) });
    }
}

#[system]
fn orphaned(mut reader: RemovedEdges<ChildOf>, mut notes: EventWriter<Note>) {
    for (entity, parent, _) in reader.read() {
        notes.send(Note { by: by::ORPHANED, entity, seen: Seen::Edge(parent, 0) });
    }
}

#[system]
fn follow_script<W: Common + ecs::Has<D> + ecs::Has<R>>(
    script: Res<Script>,
    mut spawned: ResMut<Spawned>,
    mut spawner: Spawner<W>,
    mut commands: Commands<W>,
) {
    for &edit in &script.edits {
        make_edit!(commands, edit, ());
    }
    for &(shape, number) in &script.spawns {
        spawned.0.push(with_shape!(shape, make => spawner.spawn(make(number))));
    }
}

schedule! {
    pub Tick {
        stage write in order {
            changed::<A, { by::EARLY_A }> if on::<{ by::EARLY_A }>,
            integrate if on::<{ by::INTEGRATE }>,
            nudge if on::<{ by::NUDGE }>,
            cycle if on::<{ by::CYCLE }>,
            age if on::<{ by::AGE }>,
            blend if on::<{ by::BLEND }>,
            court if on::<{ by::COURT }>,
            settle if on::<{ by::SETTLE }>,
        }
        stage observe {
            changed::<A, { by::CHANGED_A }> if on::<{ by::CHANGED_A }>,
            added_a if on::<{ by::ADDED_A }>,
            untagged_b if on::<{ by::UNTAGGED_B }>,
            changed::<C, { by::CHANGED_C }> if on::<{ by::CHANGED_C }>,
            changed::<C, { by::RARE_C }> if on::<{ by::RARE_C }>,
            either if on::<{ by::EITHER }>,
            removals::<C, { by::REMOVED_C }> if on::<{ by::REMOVED_C }>,
            removals::<D, { by::REMOVED_D }> if on::<{ by::REMOVED_D }>,
            removals::<D, { by::RARE_REMOVED_D }> if on::<{ by::RARE_REMOVED_D }>,
            pings::<{ by::PINGS }> if on::<{ by::PINGS }>,
            pings::<{ by::RARE_PINGS }> if on::<{ by::RARE_PINGS }>,
            added_likes if on::<{ by::ADDED_LIKES }>,
            removed_likes if on::<{ by::REMOVED_LIKES }>,
            orphaned if on::<{ by::ORPHANED }>,
        }
    }

    pub Scripted {
        stage queue { follow_script }
    }
}
