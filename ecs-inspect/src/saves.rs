//! Writes a save of the world, and lists where two saves differ.

use crate::protocol::{Format, Reply, reply};
use crate::schema::{Scene, Schema, listed, ones};
use crate::value::{Json, Shown};
use base64::prelude::{BASE64_STANDARD, Engine};
use ecs::__private::inspect::Look;
use ecs::{Checksum, Entity, Persist, World};
use serde::Serialize;

/// How many differences of one type are listed. All are counted.
const SAMPLES: usize = 100;

pub fn save<W: World + Persist>(world: &W, format: Format) -> Reply {
    let bytes = match format {
        Format::Json => serde_json::to_vec(&World::save(world)).map_err(|it| it.to_string()),
        Format::Postcard => postcard::to_allocvec(&World::save(world)).map_err(|it| it.to_string()),
    };
    let bytes = bytes.map_err(|cause| format!("the world cannot be saved: {cause}"))?;
    Ok(format!(r#"{{"tick":{},"save":"{}"}}"#, World::current_tick(world), BASE64_STANDARD.encode(bytes)))
}

/// JSON as an editor or a shell may have left it: with a byte order mark, or in UTF-16.
fn as_utf8(bytes: Vec<u8>) -> Vec<u8> {
    let unit = match bytes[..] {
        [0xEF, 0xBB, 0xBF, ..] => return bytes[3..].to_vec(),
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => return bytes,
    };
    let units: Vec<_> = bytes[2..].as_chunks().0.iter().map(|&pair| unit(pair)).collect();
    String::from_utf16(&units).map_or(bytes, String::into_bytes)
}

fn load<W: World + Persist + Default>(base64: &str) -> Result<W, String> {
    let bytes = as_utf8(BASE64_STANDARD.decode(base64).map_err(|error| format!("it is not in base64: {error}"))?);
    let mut world = W::default();
    // Postcard starts with a count and the length of a key, either of which may look like a space or a brace.
    let start = bytes.trim_ascii_start().strip_prefix(b"{").map(<[u8]>::trim_ascii_start);
    if bytes.is_empty() {
        return Err("the file is empty".into());
    } else if matches!(start, Some([b'"' | b'}', ..] | [])) {
        let mut text = serde_json::Deserializer::from_slice(&bytes);
        let loaded = World::load(&mut world, &mut text).map_err(|it| it.to_string());
        loaded.and_then(|()| text.end().map_err(|it| it.to_string())).map_err(|cause| format!("as JSON, {cause}"))?;
    } else {
        let loaded = World::load(&mut world, &mut postcard::Deserializer::from_bytes(&bytes));
        loaded.map_err(|cause| format!("it is not a JSON object, and as postcard, {cause}"))?;
    }
    Ok(world)
}

pub fn compare<W: World + Persist + Checksum + Default>(schema: &Schema, saves: &[String; 2]) -> Reply {
    let open =
        |at: usize, which| load::<W>(&saves[at]).map_err(|cause| format!("the {which} save cannot be read: {cause}"));
    let worlds = [open(0, "first")?, open(1, "second")?];
    let first = World::diff(&worlds[0], &worlds[1]).map(|it| it.to_string());
    report(worlds.each_ref().map(|world| Scene { schema, look: Look::at(world) }), first)
}

#[derive(Serialize)]
struct Difference {
    entity: Option<Entity>,
    /// `None` where there is no such thing.
    values: [Option<Shown>; 2],
}

/// The differences in one type, or in which entities live.
#[derive(Serialize)]
struct Section {
    kind: &'static str,
    name: &'static str,
    total: usize,
    rows: Vec<Difference>,
}

type Pair<'a> = [Scene<'a>; 2];

fn section<K: PartialEq>(
    (kind, name): (&'static str, &'static str),
    scenes: Pair<'_>,
    places: impl Iterator<Item = Option<Entity>>,
    key: impl Fn(Scene<'_>, Option<Entity>) -> K,
    show: impl Fn(Scene<'_>, Option<Entity>) -> Option<Shown>,
) -> Section {
    let mut unlike = places.filter(|&place| key(scenes[0], place) != key(scenes[1], place));
    let row = |entity| Difference { entity, values: scenes.map(|scene| show(scene, entity)) };
    let rows: Vec<_> = unlike.by_ref().take(SAMPLES).map(row).collect();
    Section { kind, name, total: rows.len() + unlike.count(), rows }
}

/// The entities of either scene that are in a column there, or all of them.
fn either(scenes: Pair<'_>, column: Option<usize>) -> impl Iterator<Item = Entity> {
    let looks = scenes.map(|scene| scene.look);
    let word = move |look: Look<'_>, block| column.map_or(look.alive(block), |column| look.present(column, block));
    let blocks = 0..looks[0].blocks().max(looks[1].blocks());
    let indices =
        blocks.flat_map(move |at| ones(word(looks[0], at) | word(looks[1], at)).map(move |bit| at * 64 + bit));
    indices.flat_map(move |index| {
        let [ours, theirs] = looks.map(|look| look.entity(index));
        ours.into_iter().chain(theirs.filter(|_| theirs != ours))
    })
}

fn report(scenes: Pair<'_>, first: Option<String>) -> Reply {
    #[derive(Serialize)]
    struct Report {
        ticks: [u64; 2],
        entities: [usize; 2],
        /// As `World::diff` has it, which also knows the state that has no section here.
        first: Option<String>,
        sections: Vec<Section>,
    }
    let schema = scenes[0].schema;
    let plain = |value| Shown { value: Some(value), ..Shown::default() };
    let in_both = |column| {
        either(scenes, Some(column)).filter(|&entity| scenes.iter().all(|it| it.look.contains(entity))).map(Some)
    };
    let lives = |scene: Scene<'_>, entity: Option<Entity>| entity.is_some_and(|it| scene.look.contains(it));
    let held = |scene: Scene<'_>, entity: Option<Entity>| {
        let columns = listed(schema).filter(|&column| entity.is_some_and(|it| scene.look.has(column, it)));
        let names = columns.map(|column| Json::Text(schema.components[column].name.into()));
        lives(scene, entity).then(|| plain(Json::List(names.collect())))
    };
    let mut sections = vec![section(("entities", ""), scenes, either(scenes, None).map(Some), lives, held)];
    for column in listed(schema) {
        let key = |scene: Scene<'_>, entity: Option<Entity>| scene.digest(column, entity?);
        let show = |scene: Scene<'_>, entity: Option<Entity>| scene.component(column, entity?, Shown::DETAIL);
        sections.push(section(("component", schema.components[column].name), scenes, in_both(column), key, show));
    }
    for it in &schema.relations {
        let key = |scene: Scene<'_>, entity: Option<Entity>| {
            Some(
                it.edges[0](scene.look, entity?)
                    .map(|(end, payload)| (end, (it.codec.digest)(payload)))
                    .collect::<Vec<_>>(),
            )
        };
        let show = |scene: Scene<'_>, entity: Option<Entity>| {
            let edge = |(end, payload): (Entity, _)| {
                (end.to_string(), Shown::of(&it.codec, payload, Shown::LINE).value.unwrap_or(Json::Null))
            };
            Some(plain(Json::Object(it.edges[0](scene.look, entity?).take(SAMPLES).map(edge).collect())))
        };
        sections.push(section(("relation", it.name), scenes, in_both(it.markers[0]), key, show));
    }
    for (id, it) in schema.resources.iter().enumerate() {
        let key = |scene: Scene<'_>, _| (it.codec.digest)((it.get)(scene.look));
        let show = |scene: Scene<'_>, _| Some(scene.resource(id, Shown::DETAIL));
        sections.push(section(("resource", it.name), scenes, std::iter::once(None), key, show));
    }
    sections.retain(|section| section.total > 0);
    let (ticks, entities) = (scenes.map(|it| it.look.tick()), scenes.map(|it| it.look.population()));
    reply(&Report { ticks, entities, first, sections })
}
