//! A plan as data, in the words of its printed form, for an inspector to draw.

use super::SchedulePlan;
use crate::schedule::StageKind;
use crate::store::{Cause, Clash, Kind, clash};
use alloc::string::String;
use alloc::vec::Vec;
use serde::Serialize;

/// A schedule or a view.
#[derive(Serialize)]
pub struct Outline {
    /// As its world lists it.
    pub name: &'static str,
    view: bool,
    stages: Vec<StageOutline>,
    /// In the order of the plan.
    pub systems: Vec<SystemOutline>,
}

#[derive(Serialize)]
struct StageOutline {
    title: String,
    /// How many transitions and `include`s it is in.
    depth: usize,
    runs: Vec<String>,
}

/// A step of a plan.
#[derive(Serialize)]
pub struct SystemOutline {
    /// As the schedule spells it.
    pub name: &'static str,
    title: String,
    module: &'static str,
    stage: usize,
    /// Whether the title of its stage says all about it.
    implied: bool,
    condition: bool,
    exclusive: bool,
    /// The first step of its fused run.
    pub run: Option<usize>,
    after: Vec<Arrow>,
    uses: Vec<UseOutline>,
    /// The components that its per-entity loop names, each with whether a match must have it.
    #[serde(skip)]
    pub loops_over: Vec<(usize, bool)>,
}

#[derive(Serialize)]
struct Arrow {
    system: usize,
    reason: String,
    /// The name of what the two share, if anything.
    about: Option<&'static str>,
}

#[derive(Serialize, PartialEq)]
struct UseOutline {
    verb: &'static str,
    name: &'static str,
}

impl SchedulePlan {
    pub(crate) fn outline(&self) -> Outline {
        let stages = self.plan.stages.iter().enumerate().map(|(number, stage)| {
            let (hint, order) =
                (if stage.is_fused { "#[fused] " } else { "" }, if stage.in_order { " in order" } else { "" });
            let keyword = if matches!(stage.kind, StageKind::Plain) { "stage " } else { "" };
            let title = alloc::format!("{hint}{keyword}{}{order}", stage.name);
            StageOutline { title, depth: self.depth(number), runs: self.runs(number).collect() }
        });
        let systems = (0..self.plan.steps.len()).map(|at| self.system_outline(at)).collect();
        Outline { name: self.plan.name, view: self.plan.is_view, stages: stages.collect(), systems }
    }

    fn shared(&self, earlier: usize, at: usize) -> Option<&'static str> {
        let [first, second] = [earlier, at].map(|at| self.plan.steps[at].system.access.uses());
        match clash(self.catalog, &first, &second) {
            Clash::Conflict(it, _) | Clash::Turns(it) => Some(it.noun(self.catalog)),
            Clash::None => None,
        }
    }

    fn system_outline(&self, at: usize) -> SystemOutline {
        let step = &self.plan.steps[at];
        let (mut uses, mut loops_over) = (Vec::new(), Vec::new());
        for it in step.system.access.uses() {
            let column = |id: usize| self.catalog.components[id].name;
            let (verb, name) = match it.kind {
                Kind::Errors | Kind::InTurn => continue,
                Kind::With if it.optional => ("asks for", column(it.id)),
                Kind::With => ("requires", column(it.id)),
                Kind::Without => (if it.optional { "asks for" } else { "excludes" }, column(it.id)),
                Kind::Local(_) => ("keeps", it.noun(self.catalog)),
                Kind::Trigger(Cause::Event(..)) => ("runs on", "a triggered event"),
                Kind::Trigger(&Cause::Added(id)) => ("runs on added", column(id)),
                Kind::Trigger(&Cause::Removing(id)) => ("runs on removing", column(id)),
                _ => (it.verb(), it.noun(self.catalog)),
            };
            let outline = UseOutline { verb, name };
            if !uses.contains(&outline) {
                uses.push(outline);
            }
            if it.in_block_loop {
                loops_over.push((it.id, !it.optional && matches!(it.kind, Kind::Read | Kind::Write | Kind::With)));
            }
        }
        SystemOutline {
            name: step.name,
            title: self.title(at),
            module: step.system.label.module,
            stage: step.stage,
            implied: step.is_transition() || self.is_pattern(at),
            condition: step.branch.is_some(),
            exclusive: step.is_exclusive(),
            run: (0..=at).rfind(|&head| self.plan.steps[head].fused_end > at),
            after: self
                .edges(at)
                .map(|(system, reason)| Arrow { system, reason, about: self.shared(system, at) })
                .collect(),
            uses,
            loops_over,
        }
    }
}
