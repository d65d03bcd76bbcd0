//! Makes the value for an edit. It is whole and of the right type before the world is touched.

use crate::protocol::reply;
use crate::schema::{Codec, Scene, unlisted};
use crate::value::{Json, Shown};
use ecs::__private::inspect::Encoded;
use ecs::Entity;
use serde_json::value::RawValue;
use std::any::Any;

/// The room for a value of which one part is edited.
const WHOLE: usize = 1 << 20;

type Made = Result<Box<dyn Any>, String>;

fn decode(name: &str, codec: &Codec, text: &str) -> Made {
    let parse = codec.parse.ok_or_else(|| format!("`{name}` is not `Deserialize`, so it cannot be edited"))?;
    let refuse = |cause: &dyn std::fmt::Display| format!("that is no `{name}`: {cause}");
    let encoded = Encoded::from_text(&mut serde_json::Deserializer::from_str(text)).map_err(|it| refuse(&it))?;
    let value = parse(encoded).map_err(|it| refuse(&it))?;
    // Serde makes an infinity of a number that an `f32` cannot hold.
    let infinities = |text: &str| text.matches(r#""inf""#).count() + text.matches(r#""-inf""#).count();
    if has_huge_number(text) && infinities(&reply(&Shown::of(codec, &*value, WHOLE))?) > infinities(text) {
        return Err(refuse(&"a number is too large for an `f32`"));
    }
    Ok(value)
}

fn has_huge_number(text: &str) -> bool {
    let mut numbers = text.split([',', ':', '[', ']', '{', '}']).filter_map(|word| word.trim().parse::<f32>().ok());
    numbers.any(f32::is_infinite)
}

/// The value that `current` shows, with `part` at the end of the path.
fn patch(name: &str, codec: &Codec, current: impl FnOnce() -> Shown, path: &[String], part: Box<RawValue>) -> Made {
    if path.is_empty() {
        return decode(name, codec, part.get());
    }
    let mut whole = match current() {
        Shown { error: Some(cause), .. } => return Err(format!("`{name}` cannot be read: {cause}")),
        Shown { cut: true, .. } => return Err(format!("`{name}` is too large or too deep to edit a part of it")),
        Shown { value, .. } => value.ok_or_else(|| format!("`{name}` is not `Serialize`, so give a whole value"))?,
    };
    let place = path.iter().try_fold(&mut whole, |value, key| value.part_mut(key));
    *place.ok_or_else(|| format!("this `{name}` has no part `{}`", path.join(".")))? = Json::Raw(part);
    decode(name, codec, &reply(&whole)?)
}

pub fn component(scene: Scene<'_>, entity: Entity, column: usize, path: &[String], part: Box<RawValue>) -> Made {
    let it = &scene.schema.components[column];
    scene.check_alive(entity)?;
    if !scene.look.has(column, entity) {
        return Err(format!("entity {entity} has no `{}`", it.name));
    }
    patch(it.name, &it.codec, || scene.component(column, entity, WHOLE).unwrap_or_default(), path, part)
}

/// Without a text, the default, or else the one value of a unit struct.
pub fn new_component(scene: Scene<'_>, column: usize, text: Option<&RawValue>) -> Made {
    let it = &scene.schema.components[column];
    match (text, it.codec.make) {
        (Some(text), _) => decode(it.name, &it.codec, text.get()),
        (None, Some(make)) => Ok(make()),
        (None, None) => decode(it.name, &it.codec, "null").map_err(|_| match it.codec.parse {
            Some(_) => format!("`{}` is not `Default`, so give a value", it.name),
            None => format!("`{}` is neither `Default` nor `Deserialize`, so it cannot be added", it.name),
        }),
    }
}

/// The resource to set, and its value. A state is asked for, so that its transition runs.
pub fn resource(
    scene: Scene<'_>,
    name: &str,
    path: &[String],
    part: Box<RawValue>,
) -> Result<(usize, Box<dyn Any>), String> {
    let resources = &scene.schema.resources;
    let id = resources.iter().position(|it| it.name == name).ok_or_else(|| unlisted(scene.schema, "resource", name))?;
    let it = &resources[id];
    let value = patch(name, &it.codec, || scene.resource(id, WHOLE), path, part)?;
    if !it.is_state {
        return Ok((id, value));
    }
    // A name may end in a number that tells it from its namesakes.
    let (state, number) = name.split_at(name.find('#').unwrap_or(name.len()));
    let next =
        serde_json::value::to_raw_value(&Shown::of(&it.codec, &*value, WHOLE).value).map_err(|it| it.to_string())?;
    resource(scene, &format!("NextState<{state}>{number}"), &["next".into()], next)
}
