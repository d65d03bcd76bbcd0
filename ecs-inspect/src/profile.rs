//! The times and counts of the systems in recent ticks.

use crate::protocol::{Reply, reply};
use ecs::__private::inspect::{Counts, Log, Outline, Probe, Span};
use serde::Serialize;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, atomic::Ordering::Relaxed};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

const TICKS: usize = 300;
/// Counts cost time, so they are taken only for this long after somebody has asked.
const COUNTING: Duration = Duration::from_secs(2);

/// The position of a schedule, and of a system in it.
type Step = (usize, usize);

struct Frame {
    tick: u64,
    /// The time in which any system ran.
    nanos: u64,
    /// In ascending order.
    systems: Vec<(Step, u64, Counts)>,
    /// By their start.
    spans: Vec<Span>,
}

#[derive(Default)]
pub struct Profile {
    pub probe: Arc<Probe>,
    frames: VecDeque<Frame>,
    /// In the order in which they were first seen.
    threads: Vec<ThreadId>,
    asked: Option<Instant>,
}

fn nanos(time: Duration) -> u64 {
    time.as_nanos() as u64
}

impl Frame {
    fn new(tick: u64, Log { totals, mut spans }: Log, schedules: &[Outline]) -> Self {
        let run = |(schedule, at): Step| schedules[schedule].systems[at].run.map(|head| (schedule, head));
        // The time of a fused system's tiles includes that of the systems before it.
        let mut before = (None, 0);
        let systems = totals.into_iter().map(|(step, total)| {
            let (its_run, earlier) = std::mem::replace(&mut before, (run(step), total.tile_nanos));
            let own = total.tile_nanos.saturating_sub(if its_run == run(step) { earlier } else { 0 });
            (step, if run(step).is_some() { own } else { total.nanos }, total.counts)
        });
        let systems = systems.collect();

        // The spans of a fused run lie one within the other. The outermost stands for the run.
        spans.iter_mut().for_each(|span| span.step = run(span.step).unwrap_or(span.step));
        spans.dedup_by(|outer, inner| {
            let is_within = (outer.step, outer.thread) == (inner.step, inner.thread) && outer.start <= inner.start;
            if is_within {
                *inner = *outer;
            }
            is_within
        });
        spans.sort_by_key(|span| span.start);
        let (mut busy, mut until) = (Duration::ZERO, None);
        for span in &spans {
            busy += span.end.saturating_duration_since(until.map_or(span.start, |it| span.start.max(it)));
            until = until.max(Some(span.end));
        }
        Self { tick, nanos: nanos(busy), systems, spans }
    }

    fn system(&self, step: Step) -> Option<&(Step, u64, Counts)> {
        self.systems.binary_search_by_key(&step, |it| it.0).ok().map(|at| &self.systems[at])
    }
}

#[derive(Default, Serialize)]
struct Summary {
    system: Step,
    /// In how many of the ticks it ran.
    runs: u64,
    mean: u64,
    max: u64,
    /// This and the counts are of the chosen tick.
    nanos: Option<u64>,
    matches: Option<usize>,
    changes: Option<usize>,
    writable: Option<usize>,
}

#[derive(Default, Serialize)]
struct Series {
    nanos: Vec<Option<u64>>,
    matches: Vec<Option<usize>>,
    changes: Vec<Option<usize>>,
    writable: Vec<Option<usize>>,
}

#[derive(Serialize)]
struct Bar {
    system: Step,
    thread: usize,
    start: u64,
    nanos: u64,
}

#[derive(Serialize)]
struct Report {
    ticks: Vec<u64>,
    nanos: Vec<u64>,
    tick: Option<u64>,
    systems: Vec<Summary>,
    series: Option<Series>,
    timeline: Vec<Bar>,
}

impl Profile {
    /// Files what has run on the way from the tick `from` to `tick`.
    pub fn record(&mut self, from: u64, tick: u64, schedules: &[Outline]) {
        self.probe.is_counting.store(self.asked.is_some_and(|asked| asked.elapsed() < COUNTING), Relaxed);
        while self.frames.pop_back_if(|frame| frame.tick > from || frame.tick >= tick).is_some() {}
        self.frames.drain(..(self.frames.len() + 1).saturating_sub(TICKS));
        let frame = Frame::new(tick, self.probe.take(), schedules);
        for thread in std::iter::once(std::thread::current().id()).chain(frame.spans.iter().map(|span| span.thread)) {
            if !self.threads.contains(&thread) {
                self.threads.push(thread);
            }
        }
        self.frames.push_back(frame);
    }

    /// `tick` chooses the last frame that is not after it.
    pub fn report(&mut self, system: Option<Step>, tick: u64) -> Reply {
        self.asked = Some(Instant::now());
        self.probe.is_counting.store(true, Relaxed);
        let chosen = self.frames.iter().rfind(|frame| frame.tick <= tick);
        reply(&Report {
            ticks: self.frames.iter().map(|frame| frame.tick).collect(),
            nanos: self.frames.iter().map(|frame| frame.nanos).collect(),
            tick: chosen.map(|frame| frame.tick),
            systems: self.summaries(chosen),
            series: system.map(|step| self.series(step)),
            timeline: chosen.map(|frame| self.timeline(frame)).unwrap_or_default(),
        })
    }

    fn summaries(&self, chosen: Option<&Frame>) -> Vec<Summary> {
        let mut sums = BTreeMap::<Step, (u64, u64, u64)>::new();
        for &(step, nanos, _) in self.frames.iter().flat_map(|frame| &frame.systems) {
            let (runs, sum, max) = sums.entry(step).or_default();
            (*runs, *sum, *max) = (*runs + 1, *sum + nanos, nanos.max(*max));
        }
        let summary = |(system, (runs, sum, max))| {
            let now = chosen.and_then(|frame| frame.system(system));
            let Counts { matches, changes, writable } = now.map(|it| it.2).unwrap_or_default();
            Summary { system, runs, mean: sum / runs, max, nanos: now.map(|it| it.1), matches, changes, writable }
        };
        sums.into_iter().map(summary).collect()
    }

    fn series(&self, step: Step) -> Series {
        let mut series = Series::default();
        for found in self.frames.iter().map(|frame| frame.system(step)) {
            let counts = found.map(|it| it.2).unwrap_or_default();
            series.nanos.push(found.map(|it| it.1));
            series.matches.push(counts.matches);
            series.changes.push(counts.changes);
            series.writable.push(counts.writable);
        }
        series
    }

    fn timeline(&self, frame: &Frame) -> Vec<Bar> {
        let bar = |span: &Span| Bar {
            system: span.step,
            thread: self.threads.iter().take_while(|&&thread| thread != span.thread).count(),
            start: nanos(span.start - frame.spans[0].start),
            nanos: nanos(span.end - span.start),
        };
        frame.spans.iter().map(bar).collect()
    }
}
