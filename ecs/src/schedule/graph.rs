//! Reads the stages into a graph of steps, and finds an order for them.

#![forbid(unsafe_code)]

use super::set::Set;
use super::{Shape, Stage, Step};
use crate::base::message::{Message, hash_text, mix, repeat};
use crate::change::Watch;
use crate::store::{Kind, Use};
use crate::system::SystemInfo;

const NONE: usize = usize::MAX;

/// Steps are numbered by first mention here.
pub(super) struct Graph<const STEPS: usize, const WORDS: usize, const USES: usize> {
    pub(super) steps: [Step; STEPS],
    pub(super) len: usize,
    /// The steps that arrows and conditions put directly before each.
    pub(super) before: [Set<WORDS>; STEPS],
    pub(super) guards: [Set<WORDS>; STEPS],
    pub(super) uses: [Use; USES],
    /// Where the uses of each step start and end.
    pub(super) use_ranges: [(usize, usize); STEPS],
    /// The entry of its stage through which each step came first: its own name, or that of a set.
    pub(super) entries: [&'static str; STEPS],
    pub(super) error: Message,
    /// A chained hash table from keys to steps.
    keys: [u64; STEPS],
    heads: [usize; STEPS],
    links: [usize; STEPS],
    mentions: usize,
    stage: usize,
}

/// What the shapes around a system say about it.
#[derive(Clone, Copy)]
struct Around<const WORDS: usize> {
    name: &'static str,
    arguments: &'static str,
    entry: &'static str,
    before: Set<WORDS>,
    guards: Set<WORDS>,
}

impl<const STEPS: usize, const WORDS: usize, const USES: usize> Graph<STEPS, WORDS, USES> {
    pub(super) const fn read(stages: &'static [Stage]) -> Self {
        let mut graph = Self {
            steps: [Step::BLANK; STEPS],
            len: 0,
            before: [Set::EMPTY; STEPS],
            guards: [Set::EMPTY; STEPS],
            uses: [Use::BLANK; USES],
            use_ranges: [(0, 0); STEPS],
            entries: [""; STEPS],
            error: Message::NONE,
            keys: [0; STEPS],
            heads: [NONE; STEPS],
            links: [NONE; STEPS],
            mentions: 0,
            stage: 0,
        };
        repeat!(stage in 0, stages.len() => {
            graph.stage = stage;
            let around = Around { name: "", arguments: "", entry: "", before: Set::EMPTY, guards: Set::EMPTY };
            graph.walk(&stages[stage].shape, around);
        });
        graph.order_conditions();
        graph
    }

    pub(super) const fn uses_of(&self, step: usize) -> &[Use] {
        let (start, end) = self.use_ranges[step];
        self.uses.split_at(end).0.split_at(start).1
    }

    /// Adds the systems of a shape, and returns the steps that whatever follows it must wait for.
    const fn walk(&mut self, shape: &'static Shape, mut around: Around<WORDS>) -> Set<WORDS> {
        match *shape {
            Shape::System(system) => Set::of(self.mention(system, &around, None)),
            Shape::Named(name, arguments, inner) => {
                let entry = if around.entry.is_empty() { name } else { around.entry };
                self.walk(inner, Around { name, arguments, entry, ..around })
            }
            Shape::Chain(parts) => {
                repeat!(at in 0, parts.len() => { around.before = self.walk(&parts[at], around); });
                around.before
            }
            Shape::Unordered([]) => around.before,
            Shape::Unordered(parts) => {
                let mut last = Set::EMPTY;
                repeat!(at in 0, parts.len() => { last = last.union(&self.walk(&parts[at], around)); });
                last
            }
            Shape::If { condition: &Shape::Named(name, arguments, &Shape::System(system)), negated, body, site } => {
                let step = self.mention(system, &Around { name, arguments, ..around }, Some((site, !negated)));
                self.walk(body, Around { before: Set::of(step), guards: around.guards.with(step), ..around })
            }
            // The stand-in for a system that failed to compile is an empty chain, and has its own error.
            Shape::If { condition: Shape::Named(_, _, Shape::Chain([])), body, .. } => self.walk(body, around),
            Shape::If { condition, .. } => {
                let name = if let Shape::Named(name, ..) = *condition { name } else { "" };
                self.error = Message::of(&[
                    "`",
                    name,
                    "` is a set, so it cannot be a condition; name a system that returns `bool`",
                ]);
                around.before
            }
        }
    }

    /// The step of a system in this stage, which is added if this is its first mention.
    const fn mention(
        &mut self,
        system: &'static SystemInfo,
        around: &Around<WORDS>,
        condition: Option<(u64, bool)>,
    ) -> usize {
        let start = if self.len == 0 { 0 } else { self.use_ranges[self.len - 1].1 };
        let end = system.access.flatten(&mut self.uses, start);
        // The ids tell the instances of a generic system apart, however their arguments are spelled.
        let mut key = mix(system.label.key, self.stage as u64);
        repeat!(at in start, end => {
            let it = &self.uses[at];
            let scope = if it.scope == 0 { 0 } else { it.scope - start };
            key = mix(mix(mix(key, it.id as u64), manner(it.kind) << 32 | it.arm.path as u64), scope as u64);
        });
        if system.label.opaque_generics {
            key = hash_text(key, around.arguments);
        }
        if let Some((site, _)) = condition {
            key = mix(key, site);
        }
        let bucket = (key >> 16) as usize % STEPS;
        let mut step = self.heads[bucket];
        while step != NONE && self.keys[step] != key {
            step = self.links[step];
        }
        if step == NONE {
            step = self.len;
            self.len += 1;
            (self.keys[step], self.links[step], self.heads[bucket]) = (key, self.heads[bucket], step);
            (self.use_ranges[step], self.entries[step]) = ((start, end), around.entry);
            let expects = if let Some((_, expects)) = condition { Some(expects) } else { None };
            let (name, arguments, stage, mention) = (around.name, around.arguments, self.stage, self.mentions);
            self.steps[step] = Step { system, name, arguments, stage, mention, expects, ..Step::BLANK };
        }
        self.mentions += 1;
        self.before[step] = self.before[step].union(&around.before);
        self.guards[step] = self.guards[step].union(&around.guards);
        step
    }

    /// In `w -> a, a if c`, asks `c` after `w` too: a condition of one system follows its arrows.
    const fn order_conditions(&mut self) {
        repeat!(condition in 0, self.len => {
            if self.steps[condition].expects.is_none() {
                continue;
            }
            let (mut guarded, mut count) = (0, 0);
            repeat!(step in 0, self.len => {
                if self.guards[step].has(condition) && self.steps[step].expects.is_none() {
                    (guarded, count) = (step, count + 1);
                }
            });
            let mut earlier = if count == 1 { self.before[guarded].minus(&self.guards[guarded]) } else { Set::EMPTY };
            while let Some(step) = earlier.first() {
                earlier = earlier.without(step);
                self.before[condition] = self.before[condition].with(step);
            }
        });
    }

    /// The steps in listed order, except that each is preceded by what must come before it.
    pub(super) const fn sort(&self, stages: &[Stage]) -> Result<[usize; STEPS], Message> {
        let (mut order, mut placed, mut done) = ([0; STEPS], 0, Set::EMPTY);
        let (mut path, mut on_path) = ([0; STEPS], Set::<WORDS>::EMPTY);
        repeat!(root in 0, self.len => {
            path[0] = root;
            let mut depth = !done.has(root) as usize;
            while depth > 0 {
                let step = path[depth - 1];
                on_path = on_path.with(step);
                match self.before[step].minus(&done).first() {
                    Some(earlier) if on_path.has(earlier) => return Err(self.cycle(stages, path.split_at(depth).0, earlier)),
                    Some(earlier) => (path[depth], depth) = (earlier, depth + 1),
                    None => {
                        (order[placed], placed, depth) = (step, placed + 1, depth - 1);
                        done = done.with(step);
                    }
                }
            }
        });
        Ok(order)
    }

    /// Each step of `path` must come after the next, and the last after `start`, which is on it.
    const fn cycle(&self, stages: &[Stage], path: &[usize], start: usize) -> Message {
        let stage = stages[self.steps[start].stage].name;
        let mut message =
            Message::of(&["the arrows in stage `", stage, "` form a cycle; remove one of `", self.steps[start].name]);
        const SHOWN: usize = 20;
        let mut at = path.len();
        loop {
            at -= 1;
            match path.len() - at {
                count if count < SHOWN || path[at] == start => message.push(&[" -> ", self.steps[path[at]].name]),
                SHOWN => message.push(&[" -> .."]),
                _ => {}
            }
            if path[at] == start {
                message.push(&["`, or move a system to another stage"]);
                return message;
            }
        }
    }
}

/// A number for the ways of touching one id that a generic argument can choose between.
const fn manner(kind: Kind) -> u64 {
    match kind {
        Kind::Write | Kind::WriteResource | Kind::WriteEdges => 1,
        Kind::With => 2,
        Kind::Without => 3,
        Kind::Subscribe(Watch::Added) => 4,
        Kind::Subscribe(Watch::Changed(part)) => 5 + part as u64,
        _ => 0,
    }
}
