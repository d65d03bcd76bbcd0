//! Counts what a system is about to work on, for a probe. It reads the system's access and the world's bitsets, so a
//! system needs no code of its own for it.

#![forbid(unsafe_code)]

use crate::base::bits::{Bits, Level, ones};
use crate::base::probe::Counts;
use crate::store::{Access, Kind, WorldState};
use alloc::vec::Vec;

/// What an entity must meet.
enum Term<'w> {
    With(&'w Bits),
    Without(&'w Bits),
    /// A word for each block.
    Pending(Vec<u64>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Term<'_> {
    /// Above the leaves, the bits under which there may be a match.
    fn word(&self, level: Level, at: usize) -> u64 {
        match self {
            Self::With(present) => present.level(level, at),
            Self::Without(present) if matches!(level, Level::Leaf) => !present.word(at),
            Self::Pending(words) if matches!(level, Level::Leaf) => words.get(at).copied().unwrap_or(0),
            Self::Without(_) | Self::Pending(_) => u64::MAX,
            Self::All(terms) => terms.iter().fold(u64::MAX, |word, term| word & term.word(level, at)),
            Self::Any(terms) => terms.iter().fold(0, |word, term| word | term.word(level, at)),
        }
    }

    /// The blocks with a living entity that meets it, each with those entities.
    fn matches(&self, alive: &Bits) -> impl Iterator<Item = (usize, u64)> {
        let word = move |level, at| alive.level(level, at) & self.word(level, at);
        let blocks = (0..alive.middles()).flat_map(move |at| ones(word(Level::Middle, at)).map(move |it| at * 64 + it));
        blocks.map(move |block| (block, word(Level::Leaf, block)))
    }
}

struct Census<'a, 'w> {
    state: &'w WorldState,
    pending: &'a mut dyn Iterator<Item = Vec<u64>>,
    /// The columns that the current query writes.
    written: Vec<&'w Bits>,
    /// The disabled entities, if it passes them by.
    hidden: Option<&'w Bits>,
    counts: Counts,
}

impl<'w> Census<'_, 'w> {
    fn term(&mut self, access: &Access) -> Term<'w> {
        let (state, anything) = (self.state, Term::All(Vec::new()));
        let present = |id: usize| state.storage.columns()[id].present();
        match *access {
            Access::One(Kind::Read | Kind::With, id) => Term::With(present(id)),
            Access::One(Kind::Without, id) => Term::Without(present(id)),
            Access::One(Kind::Write, id) => {
                self.written.push(present(id));
                Term::With(present(id))
            }
            Access::One(Kind::Subscribe(_), _) => {
                let mut words = self.pending.next().expect("each filter has a subscriber");
                if let Some(hidden) = self.hidden {
                    words.iter_mut().enumerate().for_each(|(block, word)| *word &= !hidden.word(block));
                }
                *self.counts.changes.get_or_insert(0) += words.iter().map(|it| it.count_ones() as usize).sum::<usize>();
                Term::Pending(words)
            }
            Access::One(..) => anything,
            Access::All(parts) => self.all(parts),
            Access::Optional(parts) => {
                let arms: Vec<_> = parts.iter().map(|part| self.term(part)).collect();
                if arms.len() == 1 { anything } else { Term::Any(arms) }
            }
            Access::Query(parts) | Access::Each(parts) => {
                self.hidden = (!access.names(state.catalog.disabled())).then(|| state.disabled());
                let terms = [self.all(parts)].into_iter().chain(self.hidden.map(Term::Without));
                self.count(&Term::All(terms.collect()));
                anything
            }
        }
    }

    fn all(&mut self, parts: &[Access]) -> Term<'w> {
        let mut terms = Vec::new();
        for part in parts {
            match self.term(part) {
                Term::All(inner) => terms.extend(inner),
                term => terms.push(term),
            }
        }
        Term::All(terms)
    }

    fn count(&mut self, query: &Term<'_>) {
        let written = core::mem::take(&mut self.written);
        if written.is_empty() && self.counts.matches.is_some() {
            return;
        }
        let (mut matches, mut writable) = (0, 0);
        for (block, word) in query.matches(&self.state.entities.alive) {
            matches += word.count_ones() as usize;
            writable += written.iter().map(|it| (it.word(block) & word).count_ones() as usize).sum::<usize>();
        }
        self.counts.matches.get_or_insert(matches);
        if !written.is_empty() {
            *self.counts.writable.get_or_insert(0) += writable;
        }
    }
}

/// `pending` gives what has changed for each subscriber of the system, in the order of its access.
pub(super) fn count(state: &WorldState, access: &Access, pending: &mut dyn Iterator<Item = Vec<u64>>) -> Counts {
    let mut census = Census { state, pending, written: Vec::new(), hidden: None, counts: Counts::default() };
    census.term(access);
    census.counts
}
