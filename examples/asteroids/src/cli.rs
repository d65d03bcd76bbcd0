//! The command line.

use crate::measure::{SEED, capacity::Limits};
use crate::models::{MAX_SPHERES, Model};
use crate::physics::{Law, Problem};
use crate::text;
use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, ValueEnum, arg, value_parser};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

/// How a game starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    /// The model that simulates it.
    pub model: Model,
    /// Whether the spheres pull each other.
    pub gravity: bool,
    /// How they do, if they do.
    pub law: Law,
    /// How many there are, if not the usual number.
    pub spheres: Option<usize>,
    /// What decides their places, speeds and sizes.
    pub seed: u64,
}

impl Setup {
    pub(crate) fn problem(self) -> Problem {
        if self.gravity { Problem::Gravity(self.law) } else { Problem::Movement }
    }
}

/// What the program is asked to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    /// Open a window.
    Play(Setup),
    /// Simulate without one.
    Headless {
        /// What to simulate.
        setup: Setup,
        /// For how long.
        frames: usize,
        /// Where to save a picture of the last frame.
        png: Option<PathBuf>,
    },
    /// Find each model's largest count.
    Compare {
        /// What to simulate.
        problems: Vec<Problem>,
        /// Where each search stops.
        limits: Limits,
        /// Where to save the chart.
        chart: PathBuf,
    },
    /// Time the models at fixed counts.
    Targets {
        /// The law of the gravity case.
        law: Law,
        /// How many turns each model gets.
        rounds: usize,
    },
}

impl Command {
    /// Reads a command line, whose first word is the program's name.
    ///
    /// # Errors
    /// A value is bad, a flag has no meaning beside the others, or the line asks for `--help`.
    pub fn parse(words: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> Result<Self, clap::Error> {
        let mut grammar = grammar();
        let matches = grammar.try_get_matches_from_mut(words)?;
        if let Some(message) = misplaced_flag(&matches) {
            return Err(grammar.error(ErrorKind::ArgumentConflict, message));
        }
        let setup = Setup {
            model: value(&matches, "model"),
            gravity: matches.get_flag("gravity"),
            law: value(&matches, "law"),
            spheres: matches.get_one("spheres").copied(),
            seed: matches.get_one("seed").copied().unwrap_or(SEED),
        };
        Ok(if matches.get_flag("compare") {
            let movement = (!setup.gravity).then_some(Problem::Movement);
            let spheres = matches.get_one("max-spheres").copied().unwrap_or(MAX_SPHERES);
            Self::Compare {
                problems: movement.into_iter().chain([Problem::Gravity(setup.law)]).collect(),
                limits: Limits { budget: value(&matches, "budget"), spheres },
                chart: value(&matches, "chart"),
            }
        } else if matches.get_flag("targets") {
            Self::Targets { law: setup.law, rounds: value(&matches, "rounds") }
        } else if matches.get_flag("headless") {
            Self::Headless { setup, frames: value(&matches, "frames"), png: matches.get_one("png").cloned() }
        } else {
            Self::Play(setup)
        })
    }
}

fn grammar() -> clap::Command {
    let max_spheres = Arg::new("max-spheres").long("max-spheres").value_name("N");
    clap::Command::new("asteroids")
        .about("Spheres in a cube, simulated under five design models. Opens a window unless told otherwise.")
        .after_help("Keys: Space starts, W adds spheres, G toggles gravity, N changes its law, 1 to 5 switch model.")
        .args([
            arg!(--model <MODEL> "How the simulation is written")
                .value_parser(value_parser!(Model))
                .default_value("ecs"),
            arg!(--gravity "Every sphere pulls every other"),
            arg!(--law <LAW> "G(M + m)/r² or GMm/r²").value_parser(value_parser!(Law)).default_value("original"),
            arg!(--spheres <N> "How many to start with [default: 5000, or 100 with gravity]")
                .value_parser(whole(0, MAX_SPHERES)),
            arg!(--seed <N> "Decides the spheres").value_parser(value_parser!(u64)),
        ])
        .next_help_heading("Without a window")
        .args([
            arg!(--headless "Simulate, then print the time per frame and a checksum"),
            arg!(--frames <N> "How many frames").value_parser(whole(0, 1_000_000_000)).default_value("100"),
            arg!(--png <FILE> "Save a picture of the last frame").value_parser(value_parser!(PathBuf)),
        ])
        .next_help_heading("Capacity")
        .args([
            arg!(--compare "Find each model's largest count within the budget; with --gravity, skip movement"),
            arg!(--chart <FILE> "Where to save the SVG chart")
                .value_parser(value_parser!(PathBuf))
                .default_value("asteroids-models.svg"),
            arg!(--budget <MS> "Milliseconds of simulation per frame").value_parser(budget).default_value("16.7"),
            max_spheres.help("The most spheres to try, to bound memory").value_parser(whole(1, MAX_SPHERES)),
        ])
        .next_help_heading("Ratios")
        .args([
            arg!(--targets "Time the models on movement at 100,000 spheres and gravity at 4,000")
                .conflicts_with_all(["compare", "gravity"]),
            arg!(--rounds <N> "How many turns each model gets").value_parser(whole(1, 100_000)).default_value("40"),
        ])
        // So that `--spheres -5` is called a bad number, not an unknown flag.
        .mut_args(|arg| {
            let takes_value = arg.get_action().takes_values();
            arg.allow_negative_numbers(takes_value)
        })
}

/// Names a flag that would be ignored.
fn misplaced_flag(matches: &ArgMatches) -> Option<String> {
    let given = |flag: &&str| matches.value_source(flag) == Some(ValueSource::CommandLine);
    let measuring = ["compare", "targets"].into_iter().find(given);
    let single_run = ["model", "spheres", "seed", "frames", "png"].into_iter().find(given);
    if let (Some(mode), Some(flag)) = (measuring, single_run) {
        return Some(format!("`--{flag}` is for a single run, and cannot be used with `--{mode}`"));
    }
    let needs = [
        ("frames", "headless"),
        ("png", "headless"),
        ("chart", "compare"),
        ("budget", "compare"),
        ("max-spheres", "compare"),
        ("rounds", "targets"),
    ];
    // In a window, gravity can be turned on later.
    let law = (measuring.is_none() && given(&"headless")).then_some(("law", "gravity"));
    let (flag, needed) = needs.into_iter().chain(law).find(|(flag, needed)| given(flag) && !given(needed))?;
    Some(format!("`--{flag}` needs `--{needed}`"))
}

fn value<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, flag: &str) -> T {
    matches.get_one::<T>(flag).expect("the flag has a default").clone()
}

fn whole(least: usize, most: usize) -> impl TypedValueParser<Value = usize> {
    move |word: &str| {
        let number = word.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("expected a whole number from {least} to {}, in digits only", text::count(most)))
    }
}

fn budget(word: &str) -> Result<Duration, &'static str> {
    let millis = word.parse::<f64>().ok().filter(|millis| (0.001..=1000.0).contains(millis));
    millis.map(|millis| Duration::from_secs_f64(millis / 1000.0)).ok_or("expected milliseconds from 0.001 to 1000")
}

impl ValueEnum for Model {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

impl ValueEnum for Law {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Original, Self::Newton]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(if *self == Self::Original { "original" } else { "newton" }.into())
    }
}
