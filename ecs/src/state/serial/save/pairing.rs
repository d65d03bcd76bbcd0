//! Pairs the things of a save with those of the program, the most alike first.

use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

/// How well a saved thing fits one of ours. A higher rank is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    pub(super) rank: u32,
    pub(super) ties: Ties,
}

/// What to do if several fit equally well.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ties {
    Refuse,
    /// Pair them in order, if there are as many on both sides.
    InOrder,
    /// One saved thing may go to several of ours.
    Share,
}

pub(super) struct Pairs {
    /// For each of ours, the position of its saved one.
    pub(super) sources: Vec<Option<usize>>,
    /// A saved thing and one of ours that fit, though others fit as well.
    pub(super) doubts: Vec<(usize, usize)>,
}

pub(super) fn pair<S, O>(saved: &[S], ours: &[O], fit: impl Fn(&S, &O) -> Option<Fit>) -> Pairs {
    let mut fits = Vec::new();
    for (from, theirs) in saved.iter().enumerate() {
        fits.extend(ours.iter().enumerate().filter_map(|(to, ours)| Some((Reverse(fit(theirs, ours)?), from, to))));
    }
    settle(fits, saved.len(), ours.len())
}

fn settle(mut fits: Vec<(Reverse<Fit>, usize, usize)>, saved: usize, ours: usize) -> Pairs {
    fits.sort_unstable();
    let mut pairs = Pairs { sources: vec![None; ours], doubts: Vec::new() };
    let (mut given, mut served) = (vec![false; saved], vec![false; ours]);
    for equals in fits.chunk_by(|a, b| a.0 == b.0) {
        let open: Vec<_> = equals.iter().filter(|&&(_, from, to)| !given[from] && !served[to]).collect();
        let (mut takers, mut givers) = (vec![0; saved], vec![0; ours]);
        for &&(_, from, to) in &open {
            takers[from] += 1;
            givers[to] += 1;
        }
        for &(Reverse(fit), from, to) in open {
            match (takers[from], givers[to], fit.ties) {
                (1, 1, _) | (_, 1, Ties::Share) => pairs.sources[to] = Some(from),
                (takers, givers, Ties::InOrder) if takers == givers => {
                    if given[from] || served[to] {
                        continue;
                    }
                    pairs.sources[to] = Some(from);
                }
                _ => pairs.doubts.push((from, to)),
            }
            (given[from], served[to]) = (true, true);
        }
    }
    pairs
}
