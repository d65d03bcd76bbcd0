//! Finds entities. A search keeps its matches as a bitset, and each request renews them for a few milliseconds. So a
//! page of a million matches is found by counting bits, and a slow test never holds up the game.

mod parse;

use crate::entities::Row;
use crate::protocol::{Reply, reply};
use crate::schema::{Scene, ones};
use parse::Query;
use serde::Serialize;
use std::time::{Duration, Instant};

const SLICE: Duration = Duration::from_millis(3);
/// Several pages may be open.
const MOST_SEARCHES: usize = 8;

struct Search {
    text: String,
    query: Query,
    /// A word for each block, as of the last time that the search came by.
    matches: Vec<u64>,
    /// The block at which it goes on.
    next: usize,
}

impl Query {
    /// The entities of a block that meet all but the tests of values.
    fn candidates(&self, Scene { look, .. }: Scene<'_>, block: usize) -> u64 {
        let mut word = look.alive(block);
        word = self.with.iter().fold(word, |word, &column| word & look.present(column, block));
        word = self.without.iter().fold(word, |word, &column| word & !look.present(column, block));
        if self.ids.is_empty() {
            return word;
        }
        let is_named = |&&(index, generation): &&(u32, Option<u32>)| {
            let is_current = |it| look.entity(index as usize).is_some_and(|entity| entity.to_bits() as u32 == it);
            index as usize / 64 == block && generation.is_none_or(is_current)
        };
        word & self.ids.iter().filter(is_named).fold(0, |named, (index, _)| named | 1 << (index % 64))
    }

    fn matches(&mut self, scene: Scene<'_>, block: usize) -> u64 {
        let mut word = self.candidates(scene, block);
        for (column, _, test) in &mut self.tests {
            let it = &scene.schema.components[*column];
            let Some(show) = it.codec.show else { return 0 };
            for bit in ones(word) {
                (it.lend)(scene.look, block * 64 + bit, &mut |value| {
                    word ^= u64::from(!test.holds(show, value)) << bit
                });
            }
        }
        word
    }
}

impl Search {
    /// Returns the share of the world that this pass has been through.
    fn advance(&mut self, scene: Scene<'_>) -> f64 {
        let (blocks, start) = (scene.look.blocks(), Instant::now());
        self.matches.resize(blocks, 0);
        while self.next < blocks {
            self.matches[self.next] = self.query.matches(scene, self.next);
            self.next += 1;
            if !self.query.tests.is_empty() && self.next < blocks && start.elapsed() > SLICE {
                return self.next as f64 / blocks as f64;
            }
        }
        self.next = 0;
        1.0
    }

    /// The indices of a page. Its blocks are searched again, so that no row is shown that has ceased to match.
    fn page(&mut self, scene: Scene<'_>, mut offset: usize, limit: usize) -> Vec<usize> {
        let mut indices = Vec::new();
        for (block, word) in self.matches.iter_mut().enumerate() {
            if indices.len() == limit {
                break;
            }
            if word.count_ones() as usize > offset {
                *word = self.query.matches(scene, block);
                indices.extend(ones(*word).skip(offset).take(limit - indices.len()).map(|bit| block * 64 + bit));
            }
            offset = offset.saturating_sub(word.count_ones() as usize);
        }
        indices
    }

    /// Names a path that no value has, which is most often a typo.
    fn warning(&self, scene: Scene<'_>) -> Option<String> {
        let (_, part, _) = self.query.tests.first().filter(|(.., test)| !test.was_reached)?;
        let has_candidates = (0..self.matches.len()).any(|block| self.query.candidates(scene, block) != 0);
        has_candidates.then(|| format!("no value has the part `{part}`"))
    }
}

/// The last one was used last.
#[derive(Default)]
pub struct Searches(Vec<Search>);

impl Searches {
    pub fn find(&mut self, scene: Scene<'_>, text: String, offset: usize, limit: usize) -> Reply {
        #[derive(Serialize)]
        struct Found {
            total: usize,
            searched: f64,
            rows: Vec<Row>,
            #[serde(skip_serializing_if = "Option::is_none")]
            warning: Option<String>,
        }
        let mut search = match self.0.iter().position(|search| search.text == text) {
            Some(at) => self.0.remove(at),
            None => Search { query: Query::parse(scene.schema, &text)?, text, matches: Vec::new(), next: 0 },
        };
        let searched = search.advance(scene);
        let entities = search.page(scene, offset, limit).into_iter().filter_map(|index| scene.look.entity(index));
        let rows = entities.map(|entity| Row::new(scene, entity, &search.query.with)).collect();
        let total = search.matches.iter().map(|word| word.count_ones() as usize).sum();
        let warning = (searched == 1.0 && total == 0).then(|| search.warning(scene)).flatten();
        self.0.drain(..(self.0.len() + 1).saturating_sub(MOST_SEARCHES));
        self.0.push(search);
        reply(&Found { total, searched, rows, warning })
    }
}
