//! Snapshots of recent ticks.

use crate::protocol::{Reply, reply};
use crate::schema::{Scene, Schema, find_component};
use crate::value::Shown;
use ecs::__private::inspect::Look;
use ecs::{Entity, Rollback, Snapshot, World};
use serde::Serialize;
use std::collections::VecDeque;

/// As `World::memory` counts it.
const MOST_BYTES: usize = 512 << 20;

pub struct History<W> {
    /// By ascending tick. After a step back, the last ones are ahead of the world.
    frames: VecDeque<Snapshot<W>>,
    capacity: usize,
    /// It may use the memory of an old snapshot.
    take: fn(&W, Option<Snapshot<W>>) -> Snapshot<W>,
    restore: fn(&mut W, &Snapshot<W>),
}

impl<W: World> History<W> {
    pub fn new(capacity: usize) -> Option<Self>
    where
        W: Rollback,
    {
        let take = |world: &W, spare: Option<Snapshot<W>>| match spare {
            Some(mut snapshot) => {
                World::snapshot_into(world, &mut snapshot);
                snapshot
            }
            None => World::snapshot(world),
        };
        (capacity > 0).then(|| Self { frames: VecDeque::new(), capacity, take, restore: World::restore })
    }

    /// Adds the world, which has come from the tick `from`. What was ahead of that will not happen now.
    pub fn record(&mut self, from: u64, world: &W) {
        let (look, mut spare) = (Look::at(world), None);
        while let Some(frame) = self.frames.pop_back_if(|it| it.tick() > from || it.tick() >= look.tick()) {
            spare = Some(frame);
        }
        let capacity = self.capacity.min((MOST_BYTES / look.memory().bytes.max(1)).max(2));
        while self.frames.len() >= capacity {
            spare = self.frames.pop_front();
        }
        self.frames.push_back((self.take)(world, spare));
    }

    pub fn clear(&mut self) {
        self.frames.clear();
    }

    pub fn ticks(&self) -> Vec<u64> {
        self.frames.iter().map(Snapshot::tick).collect()
    }

    pub fn seek(&self, world: &mut W, tick: u64) -> Result<(), String> {
        let frame =
            self.frames.iter().find(|it| it.tick() == tick).ok_or_else(|| format!("tick {tick} is not recorded"))?;
        (self.restore)(world, frame);
        Ok(())
    }

    pub fn changes(&self, schema: &Schema, entity: Entity, component: &str) -> Reply {
        changes(
            self.frames.iter().map(|it| Scene { schema, look: Look::back_at(it) }).collect(),
            entity,
            find_component(schema, component)?,
        )
    }
}

/// The first scene, and each in which the value is another than in the one before.
fn changes(scenes: Vec<Scene<'_>>, entity: Entity, column: usize) -> Reply {
    #[derive(Serialize)]
    struct Change {
        tick: u64,
        alive: bool,
        present: bool,
        #[serde(flatten)]
        shown: Shown,
    }
    let mut states: Vec<_> =
        scenes.into_iter().map(|it| (it, (it.look.contains(entity), it.digest(column, entity)))).collect();
    states.dedup_by_key(|(_, state)| *state);
    let changes = states.into_iter().map(|(scene, (alive, digest))| Change {
        tick: scene.look.tick(),
        alive,
        present: digest.is_some(),
        shown: scene.component(column, entity, Shown::LINE).unwrap_or_default(),
    });
    reply(&changes.collect::<Vec<_>>())
}
