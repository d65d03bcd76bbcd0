//! What one run of `Tick` does to the model.

use crate::model::{Model, Row};
use crate::systems::{Note, Seen, by};
use crate::values::Kind::{self, A, B, C, D, R, Z};
use crate::values::Link;
use ecs::Entity;

/// Clears a system's bit, and tells whether it was set.
fn consume(bits: &mut u32, system: u8) -> bool {
    let before = *bits;
    *bits &= !(1 << system);
    before != *bits
}

fn changed(row: &mut Row, kind: Kind, system: u8) -> Option<Seen> {
    let cell = row.cell(kind)?;
    consume(&mut cell.written, system).then_some(Seen::Value(cell.number))
}

fn added(row: &mut Row, kind: Kind, system: u8) -> Option<Seen> {
    let cell = row.cell(kind)?;
    consume(&mut cell.added, system).then_some(Seen::Value(cell.number))
}

/// Runs a per-entity system for one row, and returns what it reports.
fn visit(system: u8, row: &mut Row) -> Option<Seen> {
    match system {
        by::INTEGRATE => row.write(A, row.get(A)?.wrapping_add(row.get(B)?)),
        by::NUDGE if row.get(A)?.is_multiple_of(3) => row.write(B, row.get(B)?.wrapping_add(1)),
        by::AGE => {
            let d = row.get(D)?.wrapping_add(1);
            row.write(D, d);
            if row.has(R) && d.is_multiple_of(2) {
                row.write(R, d);
            }
        }
        by::BLEND if row.has(Z) => row.write(B, row.get(B)? ^ row.get(A)?),
        by::SETTLE => {
            let (seen, b) = (changed(row, B, system)?, row.get(B)?);
            if b % 2 == 1 {
                row.write(B, b / 2);
                changed(row, B, system);
            }
            return Some(seen);
        }
        by::EARLY_A | by::CHANGED_A => return changed(row, A, system),
        by::ADDED_A => return added(row, A, system),
        by::UNTAGGED_B => return changed(row, B, system).filter(|_| !row.has(Z)),
        by::CHANGED_C | by::RARE_C => {
            let cell = row.cell(C)?;
            let before = cell.seen[usize::from(system - by::CHANGED_C)].replace(cell.number);
            return (before != Some(cell.number)).then_some(Seen::Value(cell.number));
        }
        by::EITHER => return added(row, D, system).or(changed(row, R, system)).map(|_| Seen::Entity),
        _ => {}
    }
    None
}

impl Model {
    pub fn run(&mut self, enabled: u32) {
        let mut tagged = Vec::new();
        let runs = |system: &u8| enabled >> system & 1 == 1;
        for system in (0..=by::SETTLE).filter(runs) {
            match system {
                by::CYCLE => tagged = self.cycle(),
                by::COURT => self.court(),
                _ => self.visit_all(system),
            }
        }
        for entity in tagged {
            self.put(entity, &[Z], 0);
        }
        (by::CHANGED_A..=by::EITHER).filter(runs).for_each(|system| self.visit_all(system));
        for system in (by::REMOVED_C..=by::ORPHANED).filter(runs) {
            let unread = self.unread[usize::from(system)].drain(..);
            self.notes.extend(unread.map(|(entity, seen)| Note { by: system, entity, seen }));
        }
    }

    fn visit_all(&mut self, system: u8) {
        for (&entity, row) in &mut self.rows {
            self.notes.extend(visit(system, row).map(|seen| Note { by: system, entity, seen }));
        }
    }

    /// Returns the entities that get a `Z` when the stage ends.
    fn cycle(&mut self) -> Vec<Entity> {
        let mut tagged = Vec::new();
        for (&entity, row) in self.rows.iter_mut().filter(|(_, row)| !row.has(Z)) {
            let (Some(c), step) = (row.get(C), row.get(A).map_or(1, |a| a % 8)) else { continue };
            row.write(C, c + step);
            if step == 5 {
                tagged.push(entity);
            }
        }
        tagged.iter().for_each(|&entity| self.ping(entity));
        tagged
    }

    pub fn ping(&mut self, entity: Entity) {
        self.publish(&[by::PINGS, by::RARE_PINGS], entity, Seen::Entity);
    }

    fn court(&mut self) {
        for at in 0..self.edges[Link::Likes as usize].len() {
            let edge = self.edges[Link::Likes as usize][at];
            if let (Some(a), Some(b)) = (self.get(edge.source, A), self.get(edge.target, B)) {
                let number = edge.number.wrapping_add(b);
                self.edges[Link::Likes as usize][at].number = number;
                self.row(edge.source).write(A, a.rotate_left(1) ^ number);
            }
        }
    }
}
