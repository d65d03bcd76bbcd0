//! Copying and hashing all positions and velocities, whatever has changed.

use super::{Columns, Position, ids, movers};
use crate::harness::{Suite, TUNED};
use crate::workload::rollback::*;
use std::hint::black_box;
use twox_hash::XxHash3_64;

struct Game {
    world: Columns,
    changing: Option<Vec<u32>>,
    snapshots: Vec<Columns>,
}

fn copy(from: &Columns, to: &mut Columns) {
    to.0.clone_from(&from.0);
    to.1.clone_from(&from.1);
}

fn frame(game: &mut Game) {
    match &game.changing {
        None => game.world.0.iter_mut().for_each(|p| p.y += 1.0),
        Some(ids) => ids.iter().for_each(|&id| game.world.0[id as usize].y += 1.0),
    }
}

fn replay(game: &mut Game) {
    copy(&game.snapshots[0], &mut game.world);
    for number in 1..=FRAMES {
        frame(game);
        copy(&game.world, &mut game.snapshots[number]);
    }
}

fn ring(game: &mut Game) {
    frame(game);
    copy(&game.world, &mut game.snapshots[0]);
    game.snapshots.rotate_left(1);
}

fn undo(game: &mut Game) {
    frame(game);
    copy(&game.snapshots[0], &mut game.world);
}

fn rehash(game: &mut Game) {
    frame(game);
    let (p, v) = (&game.world.0[..], &game.world.1[..]);
    for (start, len) in [(p.as_ptr().cast(), size_of_val(p)), (v.as_ptr().cast(), size_of_val(v))] {
        // SAFETY: both types are three floats without padding, so all these bytes are initialized.
        black_box(XxHash3_64::oneshot(unsafe { std::slice::from_raw_parts(start, len) }));
    }
}

pub fn cases(suite: &mut Suite) {
    let ops =
        [(REPLAY, FRAMES + 1, replay as fn(&mut Game)), (RING, FRAMES, ring), (UNDO, 1, undo), (REHASH, 0, rehash)];
    for (named, snapshots, op) in ops {
        let entities = if named == REPLAY { PLAYED } else { LARGE };
        for (name, change) in named {
            let setup = || {
                let world = movers(entities);
                Game { snapshots: vec![world.clone(); snapshots], changing: change.of(&ids(entities)), world }
            };
            suite
                .case(name, "all bytes", TUNED)
                .steady(setup, op, |game| game.world.0.iter().map(Position::bits).sum());
        }
    }
}
