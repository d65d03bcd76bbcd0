//! Shows a plan to people.

#![forbid(unsafe_code)]

#[cfg(feature = "inspect")]
pub(crate) mod outline;

use super::fusion::{LONGEST_RUN, Parting, parting};
use super::{Plan, Stage, StageKind};
use crate::store::{Catalog, Clash, Kind, clash};
use crate::system::Tiling;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

/// The planned graph of a schedule, from [`World::plan`](crate::World::plan). It prints as text.
#[derive(Clone, Copy)]
pub struct SchedulePlan {
    pub(crate) plan: &'static Plan,
    pub(crate) catalog: &'static Catalog,
}

impl SchedulePlan {
    fn steps_of(&self, stage: usize) -> impl Iterator<Item = usize> {
        (0..self.plan.steps.len()).filter(move |&at| self.plan.steps[at].stage == stage && !self.is_pattern(at))
    }

    /// Whether the step tests the pattern of an `enter` or an `exit`, which the name of that shows.
    fn is_pattern(&self, at: usize) -> bool {
        let stage = self.plan.steps[at].stage;
        matches!(self.plan.stages[stage].kind, StageKind::Block(_)) && self.plan.steps[at - 1].stage != stage
    }

    /// How many transitions and `include`s a stage is in.
    fn depth(&self, stage: usize) -> usize {
        (0..stage).filter(|&head| head + Stage::count(self.plan.stages[head].nested) >= stage).count()
    }

    fn title(&self, at: usize) -> String {
        let step = &self.plan.steps[at];
        let text = match step.branch {
            None if step.is_transition() => String::from("despawn and change the state"),
            None => step.name.into(),
            Some(branch) => {
                let otherwise = if branch.discards { " else discard" } else { "" };
                let part = if branch.tests.len() > 1 { format!(": asks {}", step.name) } else { String::new() };
                format!("if {}{otherwise}{part}", branch.text)
            }
        };
        let suffix = match (step.is_exclusive(), step.alone) {
            (true, _) => " (takes the world)",
            (_, true) => " (on the calling thread)",
            _ => "",
        };
        text + suffix
    }

    /// The steps that step `at` directly waits for, each with the reason.
    fn edges(&self, at: usize) -> impl Iterator<Item = (usize, String)> {
        self.plan
            .after
            .row(at)
            .filter(|&earlier| !self.is_pattern(earlier))
            .map(move |earlier| (earlier, self.reason(earlier, at)))
    }

    fn reason(&self, earlier: usize, at: usize) -> String {
        let (first, second) = (&self.plan.steps[earlier], &self.plan.steps[at]);
        let cause = match clash(self.catalog, &first.system.access.uses(), &second.system.access.uses()) {
            _ if first.is_exclusive() || second.is_exclusive() => String::from("one takes the world"),
            Clash::Conflict(a, b) => {
                format!("{} {} {}, {} {} it", first.name, a.verb(), a.noun(self.catalog), second.name, b.verb())
            }
            Clash::Turns(it) if matches!(it.kind, Kind::Spawner) => String::from("both hand out entity ids"),
            Clash::Turns(it) => format!("they share the change marks of {}", it.noun(self.catalog)),
            Clash::None => String::new(),
        };
        let source = if self.plan.guards.has(at, earlier) {
            "condition"
        } else if self.plan.stated.has(at, earlier) {
            "arrow"
        } else if !self.plan.stages[second.stage].in_order {
            "plan order"
        } else {
            "listed order"
        };
        if cause.is_empty() { source.into() } else { format!("{source}: {cause}") }
    }

    /// The fused runs of a stage, each with its systems and the reason that it ends.
    fn runs(&self, stage: usize) -> impl Iterator<Item = String> {
        self.steps_of(stage).filter(|&at| self.plan.steps[at].fused_end > 0).map(|head| {
            let end = self.plan.steps[head].fused_end;
            let names: Vec<_> = self.plan.steps[head..end].iter().map(|step| step.name).collect();
            let threads =
                match self.plan.steps[head..end].iter().find(|it| matches!(it.system.tiling, Tiling::OneThread)) {
                    _ if self.plan.is_view => String::from("on the calling thread"),
                    Some(step) => format!("on one thread, for {}", step.name),
                    None => String::from("on any thread"),
                };
            format!("fused run of {} ({threads}); it ends because {}", names.join(", "), self.end_of_run(head, end))
        })
    }

    fn end_of_run(&self, head: usize, end: usize) -> String {
        if self.plan.steps[end - 1].ends_stage {
            return String::from("the stage does");
        }
        let next = &self.plan.steps[end];
        let (name, uses) = (next.name, next.system.access.uses());
        let mut members = self.plan.steps[head..end].iter();
        let found = members
            .find_map(|it| Some((it.name, parting(self.catalog, (it, &it.system.access.uses()), (next, &uses))?)));
        match (next.system.tiling, found) {
            _ if next.expects.is_some() => format!("the condition {name} is asked"),
            (Tiling::NotPerEntity, _) => format!("{name} is not a per-entity system"),
            (Tiling::ByRows, _) => format!("{name} goes by the rows of a group"),
            (Tiling::KeepsChanges, _) => format!("{name} has a change filter and may be skipped"),
            (Tiling::FineGrain, _) => format!("{name} has a grain below 64"),
            (_, Some((member, Parting::Threads))) => {
                format!("one of {member} and {name} is parallel, and the other cannot be")
            }
            (_, Some((member, Parting::Uses(a, b)))) => {
                let how = match (a.kind, b.kind) {
                    (Kind::Write, Kind::Write) if a.in_block_loop && b.in_block_loop => {
                        ", each with a version of its own"
                    }
                    (Kind::Read | Kind::Write, Kind::Read | Kind::Write) => ", one of them for other entities",
                    _ => "",
                };
                format!("{member} {} {} and {name} {} it{how}", a.verb(), a.noun(self.catalog), b.verb())
            }
            (_, None) => format!("a run has at most {LONGEST_RUN} systems"),
        }
    }

    /// The graph in Mermaid's flowchart syntax, with a box for each stage and the reason on each edge.
    #[must_use]
    pub fn to_mermaid(&self) -> String {
        let mut out = String::from("flowchart TD\n");
        self.draw(&mut out, 0, self.plan.stages.len());
        out
    }

    /// Draws neighbouring stages, each with those that are nested in it.
    fn draw(&self, out: &mut String, mut number: usize, end: usize) {
        let escape = |text: &str| text.replace('"', "#quot;").replace('<', "#lt;").replace('>', "#gt;");
        let mut previous = None;
        while number < end {
            let (stage, indent) = (&self.plan.stages[number], "  ".repeat(self.depth(number) + 1));
            _ = writeln!(out, "{indent}subgraph stage{number}[\"{}\"]", escape(stage.name));
            for at in self.steps_of(number) {
                _ = writeln!(out, "{indent}  s{at}[\"{}\"]", escape(&self.title(at)));
                for (earlier, reason) in self.edges(at) {
                    _ = writeln!(out, "{indent}  s{earlier} -->|\"{}\"| s{at}", escape(&reason));
                }
            }
            for (run, text) in self.runs(number).enumerate() {
                _ = writeln!(out, "{indent}  run{number}_{run}>\"{}\"]", escape(&text));
            }
            let next = number + 1 + Stage::count(stage.nested);
            self.draw(out, number + 1, next);
            _ = writeln!(out, "{indent}end");
            if let Some(previous) = previous {
                _ = writeln!(out, "{indent}stage{previous} ==> stage{number}");
            }
            (previous, number) = (Some(number), next);
        }
    }
}

impl fmt::Display for SchedulePlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {}", if self.plan.is_view { "view" } else { "schedule" }, self.plan.name)?;
        for (number, stage) in self.plan.stages.iter().enumerate() {
            let hint = if stage.is_fused { "#[fused] " } else { "" };
            let keyword = if matches!(stage.kind, StageKind::Plain) { "stage " } else { "" };
            let (indent, order) = ("  ".repeat(self.depth(number) + 1), if stage.in_order { " in order" } else { "" });
            writeln!(f, "{indent}{hint}{keyword}{}{order}", stage.name)?;
            for at in self.steps_of(number).filter(|&at| !self.plan.steps[at].is_transition()) {
                writeln!(f, "{indent}  {}", self.title(at))?;
                for (earlier, reason) in self.edges(at) {
                    writeln!(f, "{indent}    after {} ({reason})", self.plan.steps[earlier].name)?;
                }
            }
            self.runs(number).try_for_each(|run| writeln!(f, "{indent}  {run}"))?;
        }
        Ok(())
    }
}

impl fmt::Debug for SchedulePlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
