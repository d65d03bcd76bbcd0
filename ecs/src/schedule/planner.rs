//! Checks a schedule and plans it, in constant evaluation, in one pass over the accesses.

#![forbid(unsafe_code)]

use super::fusion::{LONGEST_RUN, parting};
use super::graph::Graph;
use super::observers::check_place;
use super::plan::Guards;
use super::report::{FULL, Report};
use super::rules::check_step;
use super::set::Set;
use super::shape::MAX_STEPS;
use super::{Planned, Stage, Step};
use crate::base::message::{Message, hash_text, repeat};
use crate::store::{Catalog, Clash, Kind, Use, clash};

/// Steps are numbered in plan order here.
struct Planner<const STEPS: usize, const WORDS: usize, const USES: usize, const DATA: usize, const BYTES: usize> {
    catalog: &'static Catalog,
    report: Report<BYTES>,
    graph: Graph<STEPS, WORDS, USES>,
    /// The graph's number for each step.
    order: [usize; STEPS],
    out: Planned<STEPS, WORDS>,
    /// All that the user's order puts before each step, directly or not.
    ordered: [Set<WORDS>; STEPS],
    /// The same with the edges that the planner adds.
    awaited: [Set<WORDS>; STEPS],
    /// By datum, the steps so far that use it, and those that write it.
    users: [Set<WORDS>; DATA],
    writers: [Set<WORDS>; DATA],
    /// The steps so far that use any datum, and those that take the world.
    touching: Set<WORDS>,
    exclusive: Set<WORDS>,
    earlier_stages: Set<WORDS>,
}

/// Plans a flat list of stages. The sizes come from [`Size`](super::Size) and [`Catalog::data`].
#[must_use]
pub const fn plan<const STEPS: usize, const WORDS: usize, const USES: usize, const DATA: usize>(
    catalog: &'static Catalog,
    stages: &'static [Stage],
    is_view: bool,
) -> Planned<STEPS, WORDS> {
    Planner::<STEPS, WORDS, USES, DATA, 0>::finished(catalog, stages, is_view).out
}

/// Goes through a schedule that [`plan`] has refused once more, to find all its mistakes.
#[must_use]
pub const fn explain<const STEPS: usize, const WORDS: usize, const USES: usize, const DATA: usize>(
    catalog: &'static Catalog,
    stages: &'static [Stage],
    is_view: bool,
) -> Report<FULL> {
    Planner::<STEPS, WORDS, USES, DATA, FULL>::finished(catalog, stages, is_view).report
}

impl<const STEPS: usize, const WORDS: usize, const USES: usize, const DATA: usize, const BYTES: usize>
    Planner<STEPS, WORDS, USES, DATA, BYTES>
{
    const fn finished(catalog: &'static Catalog, stages: &'static [Stage], is_view: bool) -> Self {
        let mut planner = Self {
            catalog,
            report: Report::new(),
            graph: Graph::read(stages),
            order: [0; STEPS],
            out: Planned {
                stages,
                is_view,
                steps: [Step::BLANK; STEPS],
                len: 0,
                after: [[0; WORDS]; STEPS],
                stated: [[0; WORDS]; STEPS],
                guards: [[0; WORDS]; STEPS],
                discarding: [0; WORDS],
                conditional: false,
                error: Message::NONE,
            },
            ordered: [Set::EMPTY; STEPS],
            awaited: [Set::EMPTY; STEPS],
            users: [Set::EMPTY; DATA],
            writers: [Set::EMPTY; DATA],
            touching: Set::EMPTY,
            exclusive: Set::EMPTY,
            earlier_stages: Set::EMPTY,
        };
        planner.run();
        planner
    }

    /// Notes a mistake, and tells whether to look for more.
    const fn refuse(&mut self, message: &Message) -> bool {
        if self.out.error.text().is_none() {
            self.out.error = *message;
        }
        self.report.add(message)
    }

    const fn uses(&self, step: usize) -> &[Use] {
        self.graph.uses_of(self.order[step])
    }

    const fn run(&mut self) {
        let order = match self.graph.error.text() {
            Some(_) => Err(self.graph.error),
            None if self.graph.len > MAX_STEPS => {
                Err(Message::of(&["a schedule can have at most 4,096 systems; split this one in two"]))
            }
            None => self.graph.sort(self.out.stages),
        };
        match order {
            Ok(order) => self.order = order,
            Err(message) => {
                self.refuse(&message);
                return;
            }
        }
        self.renumber();
        let mut planned = Set::EMPTY;
        repeat!(step in 0, self.graph.len => {
            if step > 0 && self.out.steps[step].stage != self.out.steps[step - 1].stage {
                self.earlier_stages = planned;
            }
            self.follow_arrows(step);
            let (this, uses) = (&self.out.steps[step], self.uses(step));
            let checked = match check_place(&self.out.stages[this.stage], this, uses) {
                Ok(()) => check_step(self.catalog, self.out.is_view, this, uses),
                refusal => refusal,
            };
            let goes_on = match checked {
                Ok(()) => self.follow_conflicts(step),
                Err(message) => self.refuse(&message),
            };
            if !goes_on {
                return;
            }
            planned = planned.with(step);
        });
        if self.out.error.text().is_some() {
            return;
        }
        self.out.len = self.graph.len;
        self.lay_out();
        self.fuse();
        if self.out.conditional {
            self.out.find_jumps();
            self.out.find_discards();
        }
    }

    /// Copies the graph into the output, in plan order.
    const fn renumber(&mut self) {
        let (mut position, mut moved) = ([0; STEPS], false);
        repeat!(step in 0, self.graph.len => {
            position[self.order[step]] = step;
            moved |= self.order[step] != step;
        });
        repeat!(step in 0, self.graph.len => {
            let listed = self.order[step];
            let (before, guards) = (self.graph.before[listed], self.graph.guards[listed]);
            self.out.steps[step] = self.graph.steps[listed];
            self.out.steps[step].guards = match guards.first() {
                None => Guards::None,
                Some(only) if guards.without(only).first().is_none() => Guards::One(position[only] as u16),
                Some(_) => Guards::Several,
            };
            if let this @ Step { branch: Some(_), .. } = &mut self.out.steps[step] {
                (self.out.conditional, this.verdict) = (true, position[this.verdict as usize] as u16);
                repeat!(answer in 0, 2 => {
                    if let Some(opened) = &mut this.opens[answer] {
                        *opened = position[*opened as usize] as u16;
                    }
                });
            }
            self.out.stated[step] = if moved { map(before, &position) } else { before }.0;
            self.out.guards[step] = if moved { map(guards, &position) } else { guards }.0;
            self.out.after[step] = self.out.stated[step];
        });
    }

    const fn follow_arrows(&mut self, step: usize) {
        let mut direct = Set(self.out.stated[step]);
        let (mut ordered, mut awaited) = (direct, direct);
        // The members of one `(..)` have the same predecessors, whose closure is worked out once.
        if step > 0 && Set(self.out.stated[step - 1]).minus(&direct).first().is_none() {
            direct = direct.minus(&self.ordered[step - 1]);
            ordered = ordered.union(&self.ordered[step - 1]);
            awaited = ordered;
        }
        while let Some(earlier) = direct.last() {
            ordered = ordered.union(&self.ordered[earlier]);
            awaited = awaited.union(&self.awaited[earlier]);
            direct = direct.without(earlier).minus(&self.ordered[earlier]);
        }
        (self.ordered[step], self.awaited[step]) = (ordered, awaited);
    }

    /// Compares a step with the earlier ones that share a datum with it and are not ordered before it. Tells
    /// whether to go on.
    const fn follow_conflicts(&mut self, step: usize) -> bool {
        let this = self.out.steps[step];
        let stage = &self.out.stages[this.stage];
        let mut rivals = self.note_uses(step).minus(&self.earlier_stages).minus(&self.ordered[step]).without(step);
        while let Some(rival) = rivals.last() {
            rivals = rivals.without(rival);
            let other = self.out.steps[rival];
            let waits = match clash(self.catalog, self.uses(rival), self.uses(step)) {
                _ if (this.is_exclusive() || other.is_exclusive()) && !stage.in_order => {
                    let (whole, part) = if this.is_exclusive() { (this, other) } else { (other, this) };
                    let message =
                        Message::of(&["`", whole.name, "` takes the whole world and `", part.name, "` uses it"]);
                    if self.refuse(&self.unordered(message, rival, step)) { continue } else { return false }
                }
                Clash::Conflict(a, b) if !stage.in_order => {
                    let ((first, a), (second, b)) =
                        if a.kind.writes() { ((rival, a), (step, b)) } else { ((step, b), (rival, a)) };
                    let noun = a.noun(self.catalog);
                    let message = Message::of(&[
                        "`",
                        self.out.steps[first].name,
                        "` ",
                        a.verb(),
                        " `",
                        noun,
                        "` and `",
                        self.out.steps[second].name,
                        "` ",
                        b.verb(),
                        " it",
                    ]);
                    if self.refuse(&self.unordered(message, first, second)) { continue } else { return false }
                }
                Clash::None => this.is_exclusive() || other.is_exclusive(),
                _ => true,
            };
            if waits && !self.awaited[step].has(rival) {
                self.out.after[step] = Set(self.out.after[step]).with(rival).0;
                self.awaited[step] = self.awaited[step].union(&self.awaited[rival]).with(rival);
                if stage.in_order {
                    rivals = rivals.minus(&self.awaited[step]);
                }
            }
        }
        true
    }

    /// Ends the message about a conflict with the arrows that would settle it.
    const fn unordered(&self, mut message: Message, first: usize, second: usize) -> Message {
        let (a, b) = (&self.out.steps[first], &self.out.steps[second]);
        message.push(&[", in no stated order in stage `", self.out.stages[a.stage].name, "`; "]);
        if a.expects.is_some() || b.expects.is_some() {
            let (system, condition) = if a.expects.is_none() { (a.name, b.name) } else { (b.name, a.name) };
            message.push(&["put an arrow between `", system, "` and what `", condition, "` guards"]);
            return message;
        }
        // The systems of a set may be private, so the advice names what the stage does.
        let entries = (self.graph.entries[self.order[first]], self.graph.entries[self.order[second]]);
        let (a, b) = if hash_text(0, entries.0) == hash_text(0, entries.1) { (a.name, b.name) } else { entries };
        message.push(&["write `", a, " -> ", b, "` or `", b, " -> ", a, "`"]);
        message
    }

    /// Records what a step uses, and returns the steps that it may clash with.
    const fn note_uses(&mut self, step: usize) -> Set<WORDS> {
        let (mut rivals, uses) = (Set::EMPTY, self.graph.uses_of(self.order[step]));
        repeat!(at in 0, uses.len() => {
            let it = &uses[at];
            let Some(datum) = it.datum(self.catalog) else { continue };
            rivals = rivals.union(if it.kind.writes() { &self.users[datum] } else { &self.writers[datum] });
            self.users[datum] = self.users[datum].with(step);
            if it.kind.writes() {
                self.writers[datum] = self.writers[datum].with(step);
            }
            if !matches!(it.kind, Kind::Spawner) {
                self.touching = self.touching.with(step);
            }
        });
        if self.out.steps[step].is_exclusive() {
            (self.exclusive, self.touching) = (self.exclusive.with(step), self.touching.with(step));
            return self.touching;
        }
        // An exclusive system can change a state, by running a schedule.
        if self.out.steps[step].tests_state() {
            self.touching = self.touching.with(step);
        }
        if self.touching.has(step) { rivals.union(&self.exclusive) } else { rivals }
    }

    /// Gives each step its slots, and marks where steps overlap and where commands are applied.
    const fn lay_out(&mut self) {
        let (len, mut slot, mut stage_start) = (self.graph.len, 0, 0);
        let (mut unsettled, mut run_start, mut run_overlaps) = (None, 0, false);
        repeat!(at in 0, len => {
            let mut step = self.out.steps[at];
            (step.first_slot, step.alone) = (slot, step.is_exclusive());
            let uses = self.uses(at);
            repeat!(position in 0, uses.len() => {
                let kind = uses[position].kind;
                slot += kind.has_slot() as usize;
                step.alone |= matches!(kind, Kind::Context);
                if unsettled.is_none() && matches!(kind, Kind::Commands | Kind::Spawner | Kind::Errors | Kind::ReadEvents | Kind::ReadLog(_)) {
                    unsettled = Some(at);
                }
            });
            step.end_slot = slot;
            step.ends_stage = at + 1 == len || self.out.steps[at + 1].stage != step.stage;
            if step.ends_stage || self.out.steps[at + 1].is_exclusive() {
                step.settles_from = unsettled.take();
            }
            self.out.steps[at] = step;
            // Nothing can overlap with the condition of a stage, and apart from the rest it can skip their timing too.
            let is_gate = step.branch.is_some() && at - stage_start < self.out.stages[step.stage].gates();
            let overlaps = !step.alone && !step.system.tiling.has_tiles() && !is_gate;
            if step.ends_stage {
                stage_start = at + 1;
            }
            // A view stays on the calling thread, where drawing libraries keep their state.
            if overlaps && !self.out.is_view {
                run_overlaps |= at > run_start && !self.awaited[at].has(at - 1);
                if run_overlaps {
                    self.out.steps[run_start].overlap_end = at + 1;
                }
            }
            if !overlaps || step.ends_stage {
                (run_start, run_overlaps) = (at + 1, false);
            }
        });
    }

    /// Makes each fused run as long as it can be.
    const fn fuse(&mut self) {
        let mut head = 0;
        repeat!(at in 0, self.graph.len => {
            let step = &self.out.steps[at];
            if !step.system.tiling.has_tiles() {
                head = at + 1;
                continue;
            }
            let mut joins = at - head < LONGEST_RUN && self.out.steps[head].stage == step.stage;
            repeat!(member in head, at => {
                joins = joins && parting(self.catalog, (&self.out.steps[member], self.uses(member)), (step, self.uses(at))).is_none();
            });
            if !joins {
                head = at;
            }
            self.out.steps[head].fused_end = at + 1;
        });
    }
}

const fn map<const WORDS: usize>(mut set: Set<WORDS>, position: &[usize]) -> Set<WORDS> {
    let mut mapped = Set::EMPTY;
    while let Some(step) = set.first() {
        (set, mapped) = (set.without(step), mapped.with(position[step]));
    }
    mapped
}
