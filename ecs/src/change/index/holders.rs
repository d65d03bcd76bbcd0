//! The entity indices that have one value, in ascending order.

use alloc::vec::Vec;

/// The most indices in one list, which bounds what an insertion or a removal moves.
const LONGEST: usize = 128;

/// A list that is not empty, with a number that is above all in earlier lists and not above any of its own.
pub(super) struct Part {
    floor: u32,
    list: Vec<u32>,
}

pub(super) enum Holders {
    One(u32),
    Few(Vec<u32>),
    Many(Vec<Part>),
}

/// Counts where it could search, so that the loads of a list that is not in the cache overlap.
#[inline]
fn rank(list: &[u32], index: u32) -> usize {
    list.iter().fold(0_u32, |below, &it| below + u32::from(it < index)) as usize
}

fn insert(list: &mut Vec<u32>, index: u32) {
    if list.last() < Some(&index) { list.push(index) } else { list.insert(rank(list, index), index) }
}

fn remove(list: &mut Vec<u32>, index: u32) {
    list.remove(rank(list, index));
    if list.capacity() > 4 * list.len() + 8 {
        list.shrink_to(2 * list.len());
    }
}

/// The part in which an index is or belongs. The floor of the first does not count.
fn part_for(parts: &[Part], index: u32) -> usize {
    parts[1..].partition_point(|part| part.floor <= index)
}

impl Holders {
    /// Adds an index that it lacks.
    pub(super) fn insert(&mut self, index: u32) {
        match self {
            Self::One(only) => *self = Self::Few([index.min(*only), index.max(*only)].into()),
            Self::Few(list) if list.len() < LONGEST => insert(list, index),
            Self::Few(list) => {
                *self = Self::Many([Part { floor: 0, list: core::mem::take(list) }].into());
                self.insert(index);
            }
            Self::Many(parts) => {
                let mut at = part_for(parts, index);
                if parts[at].list.len() == LONGEST {
                    let list = parts[at].list.split_off(LONGEST / 2);
                    let (floor, upper) = (list[0], at + 1);
                    parts.insert(upper, Part { floor, list });
                    at += usize::from(index > floor);
                }
                insert(&mut parts[at].list, index);
            }
        }
    }

    /// Removes an index that it has, along with others.
    pub(super) fn remove(&mut self, index: u32) {
        match self {
            Self::One(_) => unreachable!("the last holder goes with its value"),
            Self::Few(list) => remove(list, index),
            Self::Many(parts) => {
                let at = part_for(parts, index);
                remove(&mut parts[at].list, index);
                if parts[at].list.is_empty() {
                    parts.remove(at);
                }
            }
        }
    }

    #[inline]
    pub(super) fn iter(holders: Option<&Self>) -> impl DoubleEndedIterator<Item = u32> + Clone {
        let (list, parts): (&[u32], &[Part]) = match holders {
            None => (&[], &[]),
            Some(Self::One(only)) => (core::slice::from_ref(only), &[]),
            Some(Self::Few(list)) => (list, &[]),
            Some(Self::Many(parts)) => (&[], parts),
        };
        list.iter().chain(parts.iter().flat_map(|part| &part.list)).copied()
    }

    /// Reads from the memory that adding or removing an index would need first.
    #[inline]
    pub(super) fn peek(&self, index: u32) -> u32 {
        let list = match self {
            Self::One(only) => return *only,
            Self::Few(list) => list,
            Self::Many(parts) => &parts[part_for(parts, index)].list,
        };
        list[0] ^ list[list.len() / 2] ^ list[list.len() - 1]
    }

    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::One(_) => 0,
            Self::Few(list) => list.capacity() * 4,
            Self::Many(parts) => {
                parts.capacity() * size_of::<Part>() + parts.iter().map(|part| part.list.capacity() * 4).sum::<usize>()
            }
        }
    }
}
