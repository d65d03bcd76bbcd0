//! The spans of the `tracing` feature.

use ecs::prelude::*;
use std::sync::{Arc, Mutex};
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Dispatch, Event, Metadata, Subscriber, field::Field};

/// Writes down spans as they are made and left, and events as they happen.
struct Recorder(Arc<Mutex<Vec<String>>>, LevelFilter);

impl Subscriber for Recorder {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.1)
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let mut line = span.metadata().name().to_string();
        span.record(&mut |field: &Field, value: &dyn std::fmt::Debug| line += &format!(" {field}={value:?}"));
        self.0.lock().unwrap().push(line);
        Id::from_u64(1)
    }

    fn event(&self, _: &Event<'_>) {
        self.0.lock().unwrap().push("event".into());
    }

    fn exit(&self, _: &Id) {
        self.0.lock().unwrap().push("exit".into());
    }

    fn enter(&self, _: &Id) {}
    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
}

#[system]
fn speak() {
    tracing::info!("inside");
}

#[system]
fn never() -> bool {
    false
}

#[system]
fn nest(game: &mut Game) {
    game.run::<Inner>();
}

schedule! { Outer { stage only { speak if never -> nest } } Inner { stage only { speak } } }
world! { struct Game { schedules: [Outer, Inner] } }

#[test]
fn each_system_that_runs_has_a_span_around_it() {
    // While there is only one subscriber, another test's thread could cache that nobody listens.
    let _second = Dispatch::new(Recorder(Arc::default(), LevelFilter::OFF));
    let lines = Arc::default();
    tracing::subscriber::with_default(Recorder(Arc::clone(&lines), LevelFilter::INFO), || {
        Game::default().run::<Outer>();
    });
    let expected = [
        r#"system name="never" schedule="Outer""#,
        "exit",
        r#"system name="nest" schedule="Outer""#,
        r#"system name="speak" schedule="Inner""#,
        "event",
        "exit",
        "exit",
    ];
    assert_eq!(*lines.lock().unwrap(), expected);
}
