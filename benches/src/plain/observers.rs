//! Observers as direct calls.

use super::ids;
use crate::harness::{Suite, TUNED};
use crate::workload::observers::*;

struct Arena {
    ids: Vec<u32>,
    hp: Vec<i32>,
    has_mana: Vec<bool>,
    queue: Vec<(u32, i32)>,
}

fn arena() -> Arena {
    Arena { ids: ids(TARGETS), hp: (0..TARGETS as i32).collect(), has_mana: vec![false; TARGETS], queue: Vec::new() }
}

fn add(hp: &mut [i32], id: u32, amount: i32) {
    if let Some(hp) = hp.get_mut(id as usize) {
        *hp = hp.wrapping_add(amount);
    }
}

fn hit_all(Arena { ids, hp, .. }: &mut Arena) {
    ids.iter().enumerate().for_each(|(i, &id)| add(hp, id, damage(i)));
}

fn shoot_all(Arena { ids, hp, queue, .. }: &mut Arena) {
    for (i, &id) in ids.iter().enumerate() {
        queue.push((id, damage(i)));
        while let Some((id, amount)) = queue.pop() {
            add(hp, id, amount);
        }
    }
}

fn add_remove(Arena { ids, hp, has_mana, .. }: &mut Arena) {
    for (has, amount) in [(true, 3), (false, 5)] {
        for &id in &*ids {
            has_mana[id as usize] = has;
            add(hp, id, amount);
        }
    }
}

pub fn cases(suite: &mut Suite) {
    let checksum = |arena: &mut Arena| arena.hp.iter().copied().map(health_bits).sum();
    suite.case(TRIGGER, "calls", TUNED).steady(arena, hit_all, checksum);
    suite.case(TRIGGER_CHAIN, "calls", TUNED).steady(arena, shoot_all, checksum);
    suite.case(OBSERVED_ADD_REMOVE, "calls", TUNED).steady(arena, add_remove, checksum);
}
