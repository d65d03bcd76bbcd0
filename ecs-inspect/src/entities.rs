//! What replies say of an entity, and of the resources.

use crate::protocol::{Reply, reply};
use crate::schema::{Scene, listed};
use crate::value::{Json, Shown};
use ecs::Entity;
use serde::Serialize;

/// A value under the name of its type.
#[derive(Serialize)]
pub struct Named {
    name: &'static str,
    #[serde(flatten)]
    shown: Shown,
    /// The tick of the last change to a `stamped` component.
    #[serde(skip_serializing_if = "Option::is_none")]
    stamp: Option<u64>,
}

/// The text in an entity's component `Name`, if it has such a thing.
fn label(scene: Scene<'_>, entity: Entity) -> Option<String> {
    let column = listed(scene.schema).find(|&id| scene.schema.components[id].name == "Name")?;
    if let Json::Text(text) = scene.component(column, entity, Shown::LINE)?.value? { Some(text) } else { None }
}

fn named(scene: Scene<'_>, column: usize, entity: Entity, room: usize) -> Option<Named> {
    let (name, shown) = (scene.schema.components[column].name, scene.component(column, entity, room)?);
    Some(Named { name, shown, stamp: scene.look.stamp(column, entity) })
}

/// An entity in a list.
#[derive(Serialize)]
pub struct Row {
    id: Entity,
    label: Option<String>,
    components: Vec<&'static str>,
    values: Vec<Named>,
}

impl Row {
    /// It has the values of `columns`.
    pub fn new(scene: Scene<'_>, id: Entity, columns: &[usize]) -> Self {
        let held = listed(scene.schema).filter(|&column| scene.look.has(column, id));
        Self {
            id,
            label: label(scene, id),
            components: held.map(|column| scene.schema.components[column].name).collect(),
            values: columns.iter().filter_map(|&column| named(scene, column, id, Shown::LINE)).collect(),
        }
    }
}

#[derive(Serialize)]
pub struct End {
    id: Entity,
    label: Option<String>,
    #[serde(flatten)]
    payload: Shown,
}

/// The edges of one relation that start at an entity, or that end there.
#[derive(Serialize)]
struct Edges {
    relation: &'static str,
    outgoing: bool,
    total: usize,
    ends: Vec<End>,
}

pub fn entity(scene: Scene<'_>, id: Entity, most_edges: usize) -> Reply {
    #[derive(Serialize)]
    struct Detail {
        id: Entity,
        tick: u64,
        alive: bool,
        label: Option<String>,
        components: Vec<Named>,
        edges: Vec<Edges>,
    }
    let (alive, mut edges) = (scene.look.contains(id), Vec::new());
    for it in scene.schema.relations.iter().filter(|_| alive) {
        for (side, outgoing) in it.edges.into_iter().zip([true, false]) {
            let ends = side(scene.look, id);
            let end = |(id, payload)| End {
                id,
                label: label(scene, id),
                payload: Shown::of(&it.codec, payload, Shown::LINE),
            };
            if let total @ 1.. = ends.len() {
                edges.push(Edges {
                    relation: it.name,
                    outgoing,
                    total,
                    ends: ends.take(most_edges).map(end).collect(),
                });
            }
        }
    }
    let components = listed(scene.schema).filter_map(|column| named(scene, column, id, Shown::DETAIL)).collect();
    reply(&Detail { id, tick: scene.look.tick(), alive, label: label(scene, id), components, edges })
}

pub fn resources(scene: Scene<'_>) -> Reply {
    #[derive(Serialize)]
    struct Resources {
        tick: u64,
        resources: Vec<Named>,
    }
    let all = scene.schema.resources.iter().enumerate();
    let resources = all.map(|(id, it)| Named { name: it.name, shown: scene.resource(id, Shown::DETAIL), stamp: None });
    reply(&Resources { tick: scene.look.tick(), resources: resources.collect() })
}
