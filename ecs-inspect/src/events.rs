//! The latest events of each type. They come through a tap, since a reader would be part of the world's state.

use crate::protocol::{Reply, reply};
use crate::schema::Schema;
use crate::session::Desk;
use crate::value::Shown;
use ecs::__private::inspect::Tap;
use serde::Serialize;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// How many values of one type are kept from one tick. The others are counted.
const SAMPLES: usize = 16;
/// How many ticks with events of one type are kept.
const TICKS: usize = 64;

#[derive(Default, Serialize)]
struct Batch {
    tick: u64,
    count: u64,
    values: Vec<Shown>,
}

#[derive(Default)]
struct Inbox(Mutex<Batch>);

impl Inbox {
    fn batch(&self) -> MutexGuard<'_, Batch> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Events {
    pub taps: Vec<Tap>,
    inboxes: Vec<Arc<Inbox>>,
    logs: Vec<VecDeque<Batch>>,
}

impl Events {
    pub fn new(desk: &Arc<Desk>) -> Self {
        let inboxes: Vec<Arc<Inbox>> = desk.schema.events.iter().map(|_| Arc::default()).collect();
        let tap = |(id, inbox): (usize, &Arc<Inbox>)| -> Tap {
            // A world may outlive its inspector.
            let (inbox, desk) = (Arc::downgrade(inbox), Arc::downgrade(desk));
            Arc::new(move |event| {
                let (Some(inbox), Some(desk)) = (inbox.upgrade(), desk.upgrade()) else { return };
                let mut batch = inbox.batch();
                batch.count += 1;
                if batch.values.len() < SAMPLES {
                    batch.values.push(Shown::of(&desk.schema.events[id].codec, event, Shown::LINE));
                }
            })
        };
        let (taps, logs) =
            (inboxes.iter().enumerate().map(tap).collect(), inboxes.iter().map(|_| VecDeque::new()).collect());
        Self { taps, inboxes, logs }
    }

    /// Files what was sent on the way from the tick `from` to `tick`.
    pub fn record(&mut self, from: u64, tick: u64) {
        for (inbox, log) in self.inboxes.iter().zip(&mut self.logs) {
            while log.pop_back_if(|batch| batch.tick > from || batch.tick >= tick).is_some() {}
            let batch = std::mem::take(&mut *inbox.batch());
            if batch.count > 0 {
                log.drain(..(log.len() + 1).saturating_sub(TICKS));
                log.push_back(Batch { tick, ..batch });
            }
        }
    }

    /// Those up to `tick`, the latest first.
    pub fn list(&self, schema: &Schema, tick: u64) -> Reply {
        #[derive(Serialize)]
        struct Log<'a> {
            name: &'a str,
            ticks: Vec<&'a Batch>,
        }
        let logs = schema.events.iter().zip(&self.logs);
        let logs =
            logs.map(|(it, log)| Log { name: it.name, ticks: log.iter().rev().filter(|it| it.tick <= tick).collect() });
        reply(&logs.collect::<Vec<_>>())
    }
}
