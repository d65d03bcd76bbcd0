//! Does what ggrs asks of a game: save, load and advance.

use super::{Audience, Rules};
use crate::Result;
use crate::sim::Game;
use ecs::Snapshot;
use ecs::prelude::*;
use ggrs::{Frame, GgrsRequest};
use std::collections::BTreeMap;

/// The most ticks that are played on guesses, and so the longest rollback.
pub(super) const WINDOW: usize = 12;

/// How much of a game was played again.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rollbacks {
    /// How often a snapshot was restored.
    pub count: u64,
    /// The ticks that were undone, in all.
    pub ticks: u64,
}

pub(super) struct Rewinder<'a> {
    pub(super) game: &'a mut Game,
    pub(super) rollbacks: Rollbacks,
    /// The game stands still from this tick, while the session runs on to confirm it.
    end: u32,
    /// Frame `n` is at `n % len`.
    snapshots: Vec<Snapshot<Game>>,
    /// The latest checksum of each frame from `next_to_confirm`.
    checksums: BTreeMap<u32, u64>,
    next_to_confirm: u32,
}

impl<'a> Rewinder<'a> {
    pub(super) fn new(game: &'a mut Game, end: u32) -> Self {
        let snapshots = vec![game.snapshot(); WINDOW + 1];
        Self { game, rollbacks: Rollbacks::default(), end, snapshots, checksums: BTreeMap::new(), next_to_confirm: 0 }
    }

    pub(super) fn fulfil(&mut self, requests: Vec<GgrsRequest<Rules>>) {
        let slot = |frame: Frame| frame as usize % (WINDOW + 1);
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    self.game.snapshot_into(&mut self.snapshots[slot(frame)]);
                    let checksum = self.game.checksum();
                    cell.save(frame, Some(()), Some(checksum.into()));
                    self.checksums.insert(frame as u32, checksum);
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    let before = self.game.played();
                    self.game.restore(&self.snapshots[slot(frame)]);
                    self.rollbacks.count += 1;
                    self.rollbacks.ticks += u64::from(before - self.game.played());
                }
                GgrsRequest::AdvanceFrame { inputs } if self.game.played() < self.end => {
                    self.game.step([inputs[0].0, inputs[1].0]);
                }
                GgrsRequest::AdvanceFrame { .. } => {}
            }
        }
    }

    /// Reports the saved frames up to `last` as final, and says whether the game's end was one.
    pub(super) fn confirm(&mut self, last: Frame, audience: &mut dyn Audience) -> Result<bool> {
        while self.next_to_confirm as Frame <= last.min(self.end as Frame)
            && let Some(&checksum) = self.checksums.get(&self.next_to_confirm)
        {
            audience.confirmed(self.next_to_confirm, checksum)?;
            self.next_to_confirm += 1;
        }
        self.checksums.retain(|&frame, _| frame >= self.next_to_confirm);
        Ok(self.next_to_confirm > self.end)
    }
}
