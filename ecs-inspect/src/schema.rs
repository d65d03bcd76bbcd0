//! The types of a world, and how requests name them.

use crate::protocol::{Reply, reply};
use crate::value::{Shown, Sink};
use ecs::__private::inspect::{self, Look, Outline};
use ecs::Entity;
use serde::Serialize;

pub type Schema = inspect::Schema<dyn Sink>;
pub type Codec = inspect::Codec<dyn Sink>;

/// The positions of the set bits.
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

/// Gives the later of two types with one name a number, as in `Timer#2`.
pub fn tell_apart(schema: &mut Schema) {
    fn number<'a>(names: impl Iterator<Item = &'a mut &'static str>) {
        let mut seen = std::collections::HashMap::new();
        for name in names {
            let count = *seen.entry(*name).and_modify(|count| *count += 1).or_insert(1);
            if count > 1 {
                *name = format!("{name}#{count}").leak();
            }
        }
    }
    number(schema.components.iter_mut().map(|it| &mut it.name));
    number(schema.resources.iter_mut().map(|it| &mut it.name));
    number(schema.events.iter_mut().map(|it| &mut it.name));
    number(schema.relations.iter_mut().map(|it| &mut it.name));
}

/// A world or a snapshot, with its types.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub schema: &'a Schema,
    pub look: Look<'a>,
}

/// The columns that hold data. Those after them mark the ends of edges.
pub fn listed(schema: &Schema) -> std::ops::Range<usize> {
    0..schema.components.len() - 2 * schema.relations.len()
}

pub fn find_component(schema: &Schema, name: &str) -> Result<usize, String> {
    listed(schema).find(|&id| schema.components[id].name == name).ok_or_else(|| unlisted(schema, "component", name))
}

pub fn unlisted(schema: &Schema, kind: &str, name: &str) -> String {
    format!("`{}` lists no {kind} `{name}`", schema.name)
}

impl Scene<'_> {
    pub fn check_alive(self, entity: Entity) -> Result<(), String> {
        if self.look.contains(entity) { Ok(()) } else { Err(format!("entity {entity} is not alive")) }
    }

    fn with_value<T>(self, column: usize, entity: Entity, read: impl Fn(&Codec, &dyn std::any::Any) -> T) -> Option<T> {
        let (it, mut result) = (&self.schema.components[column], None);
        if self.look.has(column, entity) {
            (it.lend)(self.look, entity.index() as usize, &mut |value| result = Some(read(&it.codec, value)));
        }
        result
    }

    /// The component of an entity that has it, cut to about `room` parts.
    pub fn component(self, column: usize, entity: Entity, room: usize) -> Option<Shown> {
        self.with_value(column, entity, |codec, value| Shown::of(codec, value, room))
    }

    /// Equal where the entity lacks the component in both scenes, or has values that a checksum cannot tell apart.
    pub fn digest(self, column: usize, entity: Entity) -> Option<Option<u64>> {
        self.with_value(column, entity, |codec, value| (codec.digest)(value))
    }

    pub fn resource(self, id: usize, room: usize) -> Shown {
        let it = &self.schema.resources[id];
        Shown::of(&it.codec, (it.get)(self.look), room)
    }
}

#[derive(Serialize)]
struct Described {
    name: &'static str,
    readable: bool,
    writable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<Shown>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    tree: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    state: bool,
}

impl Described {
    fn new(name: &'static str, codec: &Codec) -> Self {
        let (readable, writable) = (codec.show.is_some(), codec.parse.is_some());
        Self { name, readable, writable, default: None, tree: false, state: false }
    }
}

/// What a game has turned on.
#[derive(Serialize)]
pub struct Allowed {
    pub control: bool,
    pub history: bool,
    pub saves: bool,
}

pub fn describe(schema: &Schema, schedules: &[Outline], allowed: Allowed) -> Reply {
    #[derive(Serialize)]
    struct World<'a> {
        name: &'a str,
        #[serde(flatten)]
        allowed: Allowed,
        components: Vec<Described>,
        resources: Vec<Described>,
        events: Vec<Described>,
        relations: Vec<Described>,
        schedules: &'a [Outline],
    }
    let components = schema.components[listed(schema)].iter().map(|it| {
        // A `Default` may have effects, so only a game that allows edits has it called.
        let make = it.codec.make.filter(|_| allowed.control);
        let default = make.and_then(|make| crate::protocol::guarded(|| Ok(make())).ok());
        let default = default.map(|value| Shown::of(&it.codec, &*value, Shown::DETAIL));
        Described { default, ..Described::new(it.name, &it.codec) }
    });
    let resources =
        schema.resources.iter().map(|it| Described { state: it.is_state, ..Described::new(it.name, &it.codec) });
    let relations =
        schema.relations.iter().map(|it| Described { tree: it.is_tree, ..Described::new(it.name, &it.codec) });
    reply(&World {
        name: schema.name,
        components: components.collect(),
        resources: resources.collect(),
        events: schema.events.iter().map(|it| Described::new(it.name, &it.codec)).collect(),
        relations: relations.collect(),
        schedules,
        allowed,
    })
}
