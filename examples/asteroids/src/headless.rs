//! The commands that need no window.

use crate::game::{Action, Game};
use crate::measure::capacity::{Capacities, Limits, frame_time, largest_count, table};
use crate::measure::{chart, targets::Case};
use crate::models::Model;
use crate::physics::{Law, Problem, Sphere};
use crate::view::{Canvas, draw};
use crate::{Setup, text};
use indicatif::{ProgressBar, ProgressStyle};
use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

type Outcome = Result<(), Box<dyn Error>>;

pub(crate) fn simulate(setup: Setup, frames: usize, png: Option<&Path>, out: &mut dyn Write) -> Outcome {
    png.map(check_writable).transpose()?;
    let mut game = Game::new(setup);
    game.apply(Action::Start);
    let (mut total, mut fastest) = (Duration::ZERO, Duration::MAX);
    for _ in 0..frames {
        let time = game.step();
        (total, fastest) = (total + time, fastest.min(time));
    }
    let [model, spheres, _] = game.readout();
    writeln!(out, "{model}: {spheres}, {} frames", text::count(frames))?;
    if frames > 0 {
        writeln!(out, "per frame: mean {}, fastest {}", text::time(total.div_f64(frames as f64)), text::time(fastest))?;
    }
    writeln!(out, "checksum: {:016x}", checksum(&game.spheres()))?;
    if let Some(path) = png {
        let mut canvas = Canvas::default();
        draw(&mut canvas, &game);
        save(path, &canvas.to_png()?, out)?;
    }
    Ok(())
}

pub(crate) fn compare(problems: &[Problem], limits: Limits, chart: &Path, out: &mut dyn Write) -> Outcome {
    check_writable(chart)?;
    let progress = progress_bar(problems.len() * Model::ALL.len());
    let search = |problem, model: Model| {
        let count = largest_count(limits, |count| {
            progress.set_message(format!("{problem}: {}, {} spheres", model.label(), text::count(count)));
            frame_time(model, problem, count)
        });
        progress.inc(1);
        count
    };
    let measure = |&problem| Capacities { problem, counts: Model::ALL.map(|model| search(problem, model)) };
    let results: Vec<_> = problems.iter().map(measure).collect();
    progress.finish_and_clear();
    writeln!(out, "Most spheres within {} of simulation; {}\n", text::time(limits.budget), conditions())?;
    writeln!(out, "{}", table(&results, limits))?;
    save(chart, chart::svg(&results, limits).as_bytes(), out)
}

pub(crate) fn targets(law: Law, rounds: usize, out: &mut dyn Write) -> Outcome {
    let progress = progress_bar(2 * rounds);
    let reports = Case::both(law).map(|case| case.report(case.minima(rounds, || progress.inc(1))));
    progress.finish_and_clear();
    writeln!(out, "Fastest frames of {rounds} interleaved rounds; {}\n", conditions())?;
    Ok(write!(out, "{}", reports.join("\n"))?)
}

/// What the timings depend on, besides the processor.
fn conditions() -> String {
    let build =
        if cfg!(debug_assertions) { " (a debug build: add `--release` for times that mean something)" } else { "" };
    format!("threads: {}{build}", rayon::current_num_threads())
}

/// A bar on standard error, which shows only on a terminal.
fn progress_bar(steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {wide_msg}").expect("the template is valid");
    ProgressBar::new(steps as u64).with_style(style)
}

/// FNV-1a over the bits of every position and velocity.
fn checksum(spheres: &[Sphere]) -> u64 {
    let floats = spheres.iter().flat_map(|sphere| sphere.position.into_iter().chain(sphere.velocity));
    let bytes = floats.flat_map(f32::to_le_bytes);
    bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}

/// Finds a bad path before a long run instead of after it, and leaves what is there as it was.
fn check_writable(path: &Path) -> Result<(), String> {
    let checked = match File::create_new(path).map(drop) {
        Ok(()) => fs::remove_file(path),
        Err(_) => File::options().append(true).create(true).open(path).map(drop),
    };
    checked.map_err(|cause| cannot_write(path, &cause))
}

fn save(path: &Path, contents: &[u8], out: &mut dyn Write) -> Outcome {
    fs::write(path, contents).map_err(|cause| cannot_write(path, &cause))?;
    Ok(writeln!(out, "wrote {}", path.display())?)
}

fn cannot_write(path: &Path, cause: &io::Error) -> String {
    format!("cannot write `{}`: {cause}", path.display())
}
