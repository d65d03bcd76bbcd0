//! Reads the stages into a graph of steps, and finds an order for them.

#![forbid(unsafe_code)]

use super::set::Set;
use super::{Branch, Shape, Stage, StageKind, Step, Test};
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
    /// A hash of the generic arguments of the system and of the sets around it.
    instance: u64,
    entry: &'static str,
    before: Set<WORDS>,
    guards: Set<WORDS>,
}

impl<const WORDS: usize> Around<WORDS> {
    const fn named(self, name: &'static str, arguments: &'static str) -> Self {
        let entry = if self.entry.is_empty() { name } else { self.entry };
        Self { name, arguments, instance: hash_text(self.instance, arguments), entry, ..self }
    }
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
        graph.read_stages(stages, stages.len(), Set::EMPTY);
        graph.order_conditions();
        graph
    }

    /// Reads on up to stage `end`, under the conditions of the `include`s around.
    const fn read_stages(&mut self, stages: &'static [Stage], end: usize, guards: Set<WORDS>) {
        while self.stage < end {
            let stage = &stages[self.stage];
            let around = Around { name: "", arguments: "", instance: 0, entry: "", before: Set::EMPTY, guards };
            let inner = if let StageKind::Transition(_) = stage.kind {
                let (step, uses) = (self.len, self.used());
                self.steps[step] = Step { name: stage.name, stage: self.stage, mention: NONE, ..Step::BLANK };
                (self.guards[step], self.use_ranges[step], self.len) = (guards, (uses, uses), step + 1);
                // The blocks run only if this step does.
                Set::EMPTY
            } else {
                guards.union(&self.walk(&stage.shape, around))
            };
            self.stage += 1;
            self.read_stages(stages, self.stage + Stage::count(stage.nested), inner);
        }
    }

    const fn used(&self) -> usize {
        if self.len == 0 { 0 } else { self.use_ranges[self.len - 1].1 }
    }

    pub(super) const fn uses_of(&self, step: usize) -> &[Use] {
        let (start, end) = self.use_ranges[step];
        self.uses.split_at(end).0.split_at(start).1
    }

    /// Adds the systems of a shape, and returns the steps that whatever follows it must wait for.
    const fn walk(&mut self, shape: &'static Shape, mut around: Around<WORDS>) -> Set<WORDS> {
        match *shape {
            Shape::System(system) => Set::of(self.mention(system, &around, None)),
            Shape::Named(name, arguments, inner) => self.walk(inner, around.named(name, arguments)),
            Shape::Chain(parts) => {
                repeat!(at in 0, parts.len() => { around.before = self.walk(&parts[at], around); });
                around.before
            }
            Shape::Unordered([]) | Shape::Head(..) => around.before,
            Shape::Unordered(parts) => {
                let mut last = Set::EMPTY;
                repeat!(at in 0, parts.len() => { last = last.union(&self.walk(&parts[at], around)); });
                last
            }
            Shape::If(branch) => match self.condition(branch, around) {
                Some(last) => self
                    .walk(&branch.body, Around { before: Set::of(last), guards: around.guards.with(last), ..around }),
                None => self.walk(&branch.body, around),
            },
        }
    }

    /// Adds the systems of a condition, as steps that follow each other, and returns the last.
    const fn condition(&mut self, branch: &'static Branch, around: Around<WORDS>) -> Option<usize> {
        // With all of them in each key, another mention of this `if` shares either all its steps or none.
        let mut site = mix(branch.site, around.instance);
        repeat!(at in 0, branch.tests.len() => {
            match branch.tests[at].condition {
                Shape::Named(name, arguments, &Shape::System(system)) => {
                    site = mix(site, self.key(system, &around.named(name, arguments)).0);
                }
                // The stand-in for a system that failed to compile is an empty chain, and has its own error.
                Shape::Named(_, _, Shape::Chain([])) => return None,
                Shape::Named(name, ..) => {
                    let rule = "` is a set, so it cannot be a condition; name a system that returns `bool`";
                    self.error = Message::of(&["`", name, rule]);
                    return None;
                }
                _ => return None,
            }
        });
        let mut last = None;
        repeat!(at in 0, branch.tests.len() => {
            let Test { condition, negated, next } = branch.tests[at];
            let Shape::Named(name, arguments, &Shape::System(system)) = condition else { unreachable!() };
            let mut here = Around { entry: around.entry, ..around.named(name, arguments) };
            if let Some(earlier) = last {
                (here.before, here.guards) = (Set::of(earlier), around.guards.with(earlier));
            }
            let number = self.mention(system, &here, Some(mix(site, at as u64)));
            let (step, first) = (&mut self.steps[number], number - at);
            (step.expects, step.branch) = (Some(!negated), Some(branch));
            step.verdict = (first + branch.tests.len() - 1) as u16;
            repeat!(answer in 0, 2 => {
                step.opens[answer] = if let Some(next) = next[answer] { Some((first + next - 1) as u16) } else { None };
            });
            last = Some(number);
        });
        last
    }

    /// What tells a system from the others of this stage, and where its uses are if it becomes the next step.
    const fn key(&mut self, system: &SystemInfo, around: &Around<WORDS>) -> (u64, (usize, usize)) {
        let start = self.used();
        let end = system.access.flatten(&mut self.uses, start);
        // The ids tell the instances of a generic system apart, however their arguments are spelled.
        let mut key = mix(system.label.key, self.stage as u64);
        repeat!(at in start, end => {
            let it = &self.uses[at];
            let scope = if it.scope == 0 { 0 } else { it.scope - start };
            key = mix(mix(mix(key, it.id as u64), manner(it.kind) << 32 | it.arm.path as u64), scope as u64);
        });
        (if system.label.opaque_generics { mix(key, around.instance) } else { key }, (start, end))
    }

    /// The step of a system in this stage, which is added if this is its first mention. A condition has a `site`.
    const fn mention(&mut self, system: &'static SystemInfo, around: &Around<WORDS>, site: Option<u64>) -> usize {
        let (mut key, uses) = self.key(system, around);
        if let Some(site) = site {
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
            (self.use_ranges[step], self.entries[step]) = (uses, around.entry);
            let (name, arguments, stage, mention) = (around.name, around.arguments, self.stage, self.mentions);
            self.steps[step] = Step { system, name, arguments, stage, mention, ..Step::BLANK };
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
            let (verdict, mut guarded, mut count) = (self.steps[condition].verdict as usize, 0, 0);
            repeat!(step in 0, self.len => {
                if self.guards[step].has(verdict) && self.steps[step].expects.is_none() {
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
