//! The handler and the server. The page is tested in `../browser`.

mod control;
mod lab;
mod reading;
mod saves;
mod server;
mod values;

use ecs::prelude::*;
use ecs_inspect::{Inspectable, Inspector};
use serde_json::{Value, json};

struct Bench<W> {
    world: W,
    inspector: Inspector<W>,
}

impl<W: Inspectable> Bench<W> {
    fn new(world: W) -> Self {
        Self { world, inspector: Inspector::new().with_control() }
    }

    fn reply(&mut self, request: &str) -> Value {
        serde_json::from_str(&self.inspector.handle(&mut self.world, request)).unwrap()
    }

    #[track_caller]
    fn ask(&mut self, request: Value) -> Value {
        let mut reply = self.reply(&request.to_string());
        assert!(reply.get("ok").is_some(), "{request} gave {reply}");
        reply["ok"].take()
    }

    #[track_caller]
    fn refuses(&mut self, request: impl ToString, phrase: &str) {
        let reply = self.reply(&request.to_string());
        assert!(reply["error"].as_str().is_some_and(|it| it.contains(phrase)), "expected `{phrase}` in {reply}");
    }

    /// The reply that ends a pass of the search.
    #[track_caller]
    fn find(&mut self, query: &str, offset: usize) -> Value {
        let request = json!({"find": {"query": query, "offset": offset}});
        loop {
            let page = self.ask(request.clone());
            if page["searched"] == 1.0 {
                return page;
            }
        }
    }

    fn component(&mut self, id: Entity, name: &str) -> Value {
        named(&self.ask(json!({"entity": {"id": id}}))["components"], name)
    }
}

impl Bench<lab::Lab> {
    fn lab() -> (Self, Vec<Entity>) {
        let (world, all) = lab::lab();
        let mut bench = Self { world, inspector: Inspector::new().with_control().with_history(20).with_saves() };
        bench.ask(json!({"profile": {}}));
        (bench, all)
    }

    fn turns(&mut self, count: usize) {
        for _ in 0..count {
            if self.inspector.update(&mut self.world) {
                self.world.run::<lab::Tick>();
            }
        }
    }
}

/// One field of each item of a list.
fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

/// The item of a list that has this name, or null.
fn named(list: &Value, name: &str) -> Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).cloned().unwrap_or_default()
}
