//! A value as a save in JSON has it, special keys and all, but cut to size.

use super::walk::{DEEPEST, Event, Flow, Leaf, Sink, Stop};
use crate::protocol::guarded;
use crate::schema::Codec;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use std::any::Any;

/// It keeps the order of fields, and the digits that were typed.
#[derive(Clone)]
pub enum Json {
    Null,
    Bool(bool),
    Number(serde_json::Number),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
    Raw(Box<RawValue>),
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => value.serialize(serializer),
            Self::Number(value) => value.serialize(serializer),
            Self::Text(value) => value.serialize(serializer),
            Self::List(values) => values.serialize(serializer),
            Self::Object(fields) => serializer.collect_map(fields.iter().map(|(key, value)| (key, value))),
            Self::Raw(value) => value.serialize(serializer),
        }
    }
}

impl Json {
    fn special(key: &str, value: Self) -> Self {
        Self::Object(vec![(key.into(), value)])
    }

    fn number(number: Option<serde_json::Number>, value: impl ToString) -> Self {
        number.map_or_else(|| Self::special("$number", Self::Text(value.to_string())), Self::Number)
    }

    fn leaf(leaf: Leaf<'_>) -> Self {
        match leaf {
            Leaf::Null => Self::Null,
            Leaf::Bool(value) => Self::Bool(value),
            Leaf::Int(value) => Self::number(serde_json::Number::from_i128(value), value),
            Leaf::Huge(value) => Self::number(None, value),
            Leaf::F32(value) => {
                let short = value.to_string().parse().ok().filter(|&short: &f64| short as f32 == value);
                Self::number(serde_json::Number::from_f64(short.unwrap_or(value.into())), value)
            }
            Leaf::F64(value) => Self::number(serde_json::Number::from_f64(value), value),
            Leaf::Text(text) => Self::Text(text.into()),
            Leaf::Bytes(all) => {
                Self::special("$bytes", Self::List(all.iter().map(|&it| Self::Number(it.into())).collect()))
            }
        }
    }

    /// Keys and values in turn.
    fn map(parts: Vec<Self>) -> Self {
        let is_plain = parts.iter().step_by(2).all(|key| matches!(key, Self::Text(key) if !key.starts_with('$')));
        let mut parts = parts.into_iter();
        let pairs = std::iter::from_fn(|| Some((parts.next()?, parts.next().unwrap_or(Self::Null))));
        if is_plain {
            let field = |(key, value)| if let Self::Text(key) = key { Some((key, value)) } else { None };
            Self::Object(pairs.filter_map(field).collect())
        } else {
            Self::special("$pairs", Self::List(pairs.map(|(key, value)| Self::List(vec![key, value])).collect()))
        }
    }

    /// The field with this name, or the item at this position.
    pub fn part_mut(&mut self, key: &str) -> Option<&mut Self> {
        match self {
            Self::List(items) => items.get_mut(key.parse::<usize>().ok()?),
            Self::Object(fields) => fields.iter_mut().find(|it| it.0 == key).map(|it| &mut it.1),
            _ => None,
        }
    }
}

enum Frame {
    /// Whether it holds an `Option` itself.
    Some(bool),
    List(Vec<Json>),
    Map(Vec<Json>),
}

struct Builder {
    open: Vec<Frame>,
    room: usize,
    shown: Shown,
}

impl Builder {
    fn put(&mut self, mut value: Json) {
        loop {
            match self.open.last_mut() {
                None => return self.shown.value = Some(value),
                Some(Frame::List(parts) | Frame::Map(parts)) => return parts.push(value),
                Some(&mut Frame::Some(is_nested)) => {
                    self.open.pop();
                    if is_nested || matches!(value, Json::Null) {
                        value = Json::special("$some", value);
                    }
                }
            }
        }
    }

    fn close(&mut self) {
        match self.open.pop() {
            Some(Frame::List(parts)) => self.put(Json::List(parts)),
            Some(Frame::Map(parts)) => self.put(Json::map(parts)),
            Some(Frame::Some(_)) | None => {}
        }
    }

    /// Marks the place of the first value that is left out, and closes what is open.
    fn cut(&mut self, event: Event<'_>) -> Flow {
        let start =
            if let Event::Leaf(Leaf::Text(text)) = event { text.chars().take(80).collect() } else { String::new() };
        if matches!(self.open.last(), Some(Frame::Map(parts)) if parts.len() % 2 == 0) {
            self.put(Json::Text("…".into()));
            self.put(Json::special("$cut", Json::Text(String::new())));
        } else {
            self.put(Json::special("$cut", Json::Text(start)));
        }
        while !self.open.is_empty() {
            self.close();
        }
        self.shown.cut = true;
        Err(Stop::Enough)
    }
}

impl Sink for Builder {
    fn take(&mut self, event: Event<'_>) -> Flow {
        let cost = match event {
            _ if self.shown.cut => return Err(Stop::Enough),
            Event::End => 0,
            Event::Leaf(Leaf::Text(text)) => 1 + text.len() / 16,
            Event::Leaf(Leaf::Bytes(bytes)) => 1 + bytes.len(),
            _ => 1,
        };
        if cost > self.room || cost > 0 && self.open.len() >= DEEPEST {
            return self.cut(event);
        }
        self.room -= cost;
        match event {
            Event::Leaf(leaf) => self.put(Json::leaf(leaf)),
            Event::Some => {
                if let Some(Frame::Some(is_nested)) = self.open.last_mut() {
                    *is_nested = true;
                }
                self.open.push(Frame::Some(false));
            }
            Event::List => self.open.push(Frame::List(Vec::new())),
            Event::Map => self.open.push(Frame::Map(Vec::new())),
            Event::Variant(name) => self.open.push(Frame::Map(vec![Json::Text(name.into())])),
            Event::End => self.close(),
        }
        Ok(())
    }

    fn fail(&mut self, cause: String) {
        if !self.shown.cut {
            self.shown.error = Some(cause);
        }
    }
}

/// A value in a reply. It is empty if the type has no `Serialize`.
#[derive(Clone, Default, Serialize)]
pub struct Shown {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Json>,
    /// Whether `{"$cut": ..}` stands in it for the rest.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Shown {
    /// The room for a value on one line.
    pub const LINE: usize = 48;
    /// The room for a value that is shown by itself.
    pub const DETAIL: usize = 2000;

    /// Each key, number and bracket takes one part of `room`.
    pub fn of(codec: &Codec, value: &dyn Any, room: usize) -> Self {
        let Some(show) = codec.show else { return Self::default() };
        let mut builder = Builder { open: Vec::new(), room, shown: Self::default() };
        let walked = guarded(|| {
            show(value, &mut builder);
            Ok(())
        });
        walked.map_or_else(|cause| Self { error: Some(cause), ..Self::default() }, |()| builder.shown)
    }
}
