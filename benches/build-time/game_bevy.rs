// What the game of `game.sh` does with its world, on bevy_ecs, which has no saves, checksums or deltas. They are written
// here with as little code per component as a game can get by with: a table of plain functions.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Clone, Copy)]
enum Format {
    Json,
    Postcard,
}

/// The entities of a world that is being filled, by the bits of the saved ones.
type Ids = HashMap<u64, Entity>;

/// The values of each component, and the entities that lost it.
type Sections = Vec<(String, Vec<u8>, Vec<u64>)>;

struct Type {
    name: &'static str,
    write: fn(&mut World, Format, Option<Tick>) -> (Vec<u8>, Vec<u64>),
    read: fn(&mut World, Format, &mut Ids, &[u8], &[u64]),
}

impl Type {
    const fn of<T: Component + Serialize + DeserializeOwned>(name: &'static str) -> Self {
        Self { name, write: write::<T>, read: read::<T> }
    }
}

/// All values, or what has happened to them after `since`.
fn write<T: Component + Serialize>(world: &mut World, format: Format, since: Option<Tick>) -> (Vec<u8>, Vec<u64>) {
    let (mut values, mut removed, now) = (Vec::new(), Vec::new(), world.change_tick());
    for (entity, value) in world.query::<(Entity, Ref<T>)>().iter(world) {
        if since.is_none() || value.last_changed().is_newer_than(since.unwrap(), now) {
            values.push((entity.to_bits(), value.into_inner()));
        }
    }
    if since.is_some() {
        removed.extend(world.removed::<T>().map(Entity::to_bits));
    }
    match format {
        Format::Json => (serde_json::to_vec(&values).unwrap(), removed),
        Format::Postcard => (postcard::to_allocvec(&values).unwrap(), removed),
    }
}

fn read<T: Component + DeserializeOwned>(
    world: &mut World,
    format: Format,
    ids: &mut Ids,
    bytes: &[u8],
    removed: &[u64],
) {
    let values: Vec<(u64, T)> = match format {
        Format::Json => serde_json::from_slice(bytes).unwrap(),
        Format::Postcard => postcard::from_bytes(bytes).unwrap(),
    };
    for &bits in removed {
        entity(world, ids, bits).remove::<T>();
    }
    for (bits, value) in values {
        entity(world, ids, bits).insert(value);
    }
}

fn entity<'w>(world: &'w mut World, ids: &mut Ids, bits: u64) -> EntityWorldMut<'w> {
    let entity = *ids.entry(bits).or_insert_with(|| world.spawn_empty().id());
    world.entity_mut(entity)
}

fn take(world: &mut World, format: Format, since: Option<Tick>) -> Sections {
    let sections = TYPES.iter().map(|it| (it.name, (it.write)(world, format, since)));
    sections.map(|(name, (values, removed))| (name.into(), values, removed)).collect()
}

/// A new world, and the id that `entity` has there.
fn apply(sections: Sections, format: Format, entity: Entity) -> (World, Entity) {
    let (mut world, mut ids) = (World::new(), Ids::new());
    for (name, values, removed) in sections {
        (TYPES.iter().find(|it| it.name == name).unwrap().read)(&mut world, format, &mut ids, &values, &removed);
    }
    (world, ids[&entity.to_bits()])
}

fn checksum(world: &mut World) -> u64 {
    let mut hasher = DefaultHasher::new();
    take(world, Format::Postcard, None).hash(&mut hasher);
    hasher.finish()
}

fn main() {
    let (mut game, mut tick) = (World::new(), Schedule::default());
    let entity = game.spawn((C0::default(), C1 { x: 3.0, ..C1::default() })).id();
    add_systems(&mut tick);
    tick.run(std::hint::black_box(&mut game));
    let bytes = postcard::to_allocvec(&take(&mut game, Format::Postcard, None)).unwrap();
    let (mut game, entity) = apply(postcard::from_bytes(&bytes).unwrap(), Format::Postcard, entity);
    let (text, sum) = (serde_json::to_string(&take(&mut game, Format::Json, None)).unwrap(), checksum(&mut game));
    let (mut game, entity) = apply(serde_json::from_str(&text).unwrap(), Format::Json, entity);
    assert_eq!(checksum(&mut game), sum);
    let bytes = postcard::to_allocvec(&take(&mut game, Format::Postcard, Some(Tick::new(0)))).unwrap();
    let (game, entity) = apply(postcard::from_bytes(&bytes).unwrap(), Format::Postcard, entity);
    println!("{}", game.get::<C0>(entity).unwrap().x);
}
