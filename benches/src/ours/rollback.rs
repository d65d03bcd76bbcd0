//! Rollback and checksums where a part changes.

use super::*;
use crate::harness::USUAL;
use crate::workload::rollback::*;
use ecs::Snapshot;

world! { struct Field { components: [Position, Velocity] } }

struct Game {
    world: Field,
    changing: Option<Vec<Entity>>,
    snapshots: Vec<Snapshot<Field>>,
}

impl Game {
    fn new(entities: usize, change: Change, snapshots: usize) -> Self {
        let (world, ids): (Field, _) = spawned(entities, mover);
        Self { snapshots: (0..snapshots).map(|_| world.snapshot()).collect(), changing: change.of(&ids), world }
    }

    fn frame(&mut self) {
        match &self.changing {
            None => self.world.query_mut::<&mut Position>().for_each(|p| p.y += 1.0),
            Some(ids) => ids.iter().for_each(|&id| self.world.get_mut::<Position>(id).unwrap().y += 1.0),
        }
    }

    fn replay(&mut self) {
        self.world.restore(&self.snapshots[0]);
        for frame in 1..=FRAMES {
            self.frame();
            self.world.snapshot_into(&mut self.snapshots[frame]);
        }
    }

    fn ring(&mut self) {
        self.frame();
        self.world.snapshot_into(&mut self.snapshots[0]);
        self.snapshots.rotate_left(1);
    }

    fn undo(&mut self) {
        self.frame();
        self.world.restore(&self.snapshots[0]);
    }

    fn rehash(&mut self) {
        self.frame();
        _ = std::hint::black_box(self.world.checksum());
    }
}

pub fn cases(suite: &mut Suite) {
    for (named, entities, snapshots, op) in [
        (REPLAY, PLAYED, FRAMES + 1, Game::replay as fn(&mut Game)),
        (RING, LARGE, FRAMES, Game::ring),
        (UNDO, LARGE, 1, Game::undo),
        (REHASH, LARGE, 0, Game::rehash),
    ] {
        for (name, change) in named {
            let setup = || Game::new(entities, change, snapshots);
            suite.case(name, "world calls", USUAL).steady(setup, op, |game| sum(&mut game.world));
        }
    }
}
