//! The requests, and the form of a reply. `docs/inspector.md` lists them.

use ecs::Entity;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub const LONGEST_REQUEST: usize = 1 << 20;
pub const LONGEST_COMPARISON: usize = 256 << 20;
const MOST_ROWS: usize = 1000;

/// JSON text, or the cause of a failure.
pub type Reply = Result<String, String>;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Request {
    World {},
    Status {},
    Find {
        #[serde(default)]
        query: String,
        #[serde(default)]
        offset: usize,
        #[serde(default)]
        limit: Limit,
    },
    Tree {
        relation: String,
        #[serde(default)]
        open: Vec<Entity>,
        #[serde(default)]
        offset: usize,
        #[serde(default)]
        limit: Limit,
    },
    Entity {
        id: Entity,
        #[serde(default)]
        limit: Limit,
    },
    Resources {},
    Events {},
    Profile {
        system: Option<(usize, usize)>,
        tick: Option<u64>,
    },
    Memory {},
    Changes {
        entity: Entity,
        component: String,
    },
    Save {
        #[serde(default)]
        format: Format,
    },
    Compare {
        saves: [String; 2],
    },
    Set {
        entity: Entity,
        component: String,
        #[serde(default)]
        path: Vec<String>,
        value: Box<RawValue>,
    },
    SetResource {
        resource: String,
        #[serde(default)]
        path: Vec<String>,
        value: Box<RawValue>,
    },
    Insert {
        entity: Entity,
        component: String,
        #[serde(default, deserialize_with = "even_null")]
        value: Option<Box<RawValue>>,
    },
    Remove {
        entity: Entity,
        component: String,
    },
    Despawn {
        entity: Entity,
    },
    Pause {},
    Resume {},
    Step {
        by: i32,
    },
    Seek {
        tick: u64,
    },
}

fn even_null<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Box<RawValue>>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Postcard,
    Json,
}

/// The length of a page.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "usize")]
pub struct Limit(pub usize);

impl Default for Limit {
    fn default() -> Self {
        Self(50)
    }
}

impl TryFrom<usize> for Limit {
    type Error = String;

    fn try_from(rows: usize) -> Result<Self, String> {
        if rows <= MOST_ROWS { Ok(Self(rows)) } else { Err(format!("`limit` can be at most {MOST_ROWS}")) }
    }
}

impl Request {
    pub fn parse(text: &[u8]) -> Result<Self, String> {
        let start = text.trim_ascii_start().strip_prefix(b"{").unwrap_or_default().trim_ascii_start();
        let longest = if start.starts_with(b"\"compare\"") { LONGEST_COMPARISON } else { LONGEST_REQUEST };
        if text.len() > longest {
            return Err(too_long(longest));
        }
        serde_json::from_slice(text).map_err(|error| format!("bad request: {error}"))
    }

    pub fn needs_control(&self) -> bool {
        use Request::*;
        match self {
            Set { .. } | SetResource { .. } | Insert { .. } | Remove { .. } | Despawn { .. } => true,
            Pause {} | Resume {} | Step { .. } | Seek { .. } => true,
            World {} | Status {} | Find { .. } | Tree { .. } | Entity { .. } | Resources {} | Events {} => false,
            Profile { .. } | Memory {} | Changes { .. } | Save { .. } | Compare { .. } => false,
        }
    }
}

pub fn too_long(longest: usize) -> String {
    format!("the request is longer than {} MiB", longest >> 20)
}

pub fn reply(content: &impl Serialize) -> Reply {
    serde_json::to_string(content).map_err(|error| error.to_string())
}

pub fn envelope(reply: Reply) -> String {
    match reply {
        Ok(content) => format!(r#"{{"ok":{content}}}"#),
        Err(cause) => serde_json::json!({ "error": cause }).to_string(),
    }
}

/// Turns a panic in the game's own code, such as a `Deserialize` or a hook, into an error.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("the game panicked: {}", text.unwrap_or("without a message")))
    })
}
