//! The command line.

use super::{Library, Suite};
use std::{env, process};

const USAGE: &str = "usage: cargo bench -p ecs-benches -- [WORKLOADS] [LIBRARIES] [--rounds N] [--check]
  WORKLOADS, LIBRARIES  parts of names, separated by commas; '' selects all
  --rounds N            passes over the selection, each with fresh worlds (default 2)
  --check               compare checksums and time nothing";

/// What to run, and how often.
pub struct Options {
    workloads: String,
    libraries: String,
    /// Passes over the selected cases. Spreading a case's samples out lets it outlast a burst of noise.
    pub rounds: u32,
    /// Whether to stop at the checksums.
    pub check_only: bool,
}

impl Options {
    /// Reads the process's arguments. Exits with advice if they are malformed or select nothing.
    pub fn from_args(libraries: &[Library]) -> Self {
        Self::parse(env::args().skip(1)).and_then(|options| options.validate(libraries)).unwrap_or_else(|error| {
            eprintln!("{error}\n\n{USAGE}");
            process::exit(2)
        })
    }

    fn parse(mut args: impl Iterator<Item = String>) -> Result<Self, String> {
        let (mut filters, mut rounds, mut check, mut benching) = (Vec::new(), 2, false, false);
        while let Some(arg) = args.next() {
            match arg.as_str() {
                // `cargo bench` passes this and `cargo test` does not.
                "--bench" => benching = true,
                "--check" => check = true,
                "--rounds" => {
                    let count = args.next().and_then(|count| count.parse().ok());
                    rounds = count.filter(|&count| count > 0).ok_or("`--rounds` takes a positive number")?;
                }
                _ if arg.starts_with('-') || filters.len() == 2 => return Err(format!("unexpected argument `{arg}`")),
                _ => filters.push(arg),
            }
        }
        let mut filters = filters.into_iter();
        Ok(Self {
            workloads: filters.next().unwrap_or_default(),
            libraries: filters.next().unwrap_or_default(),
            rounds,
            check_only: check || !benching,
        })
    }

    fn validate(self, libraries: &[Library]) -> Result<Self, String> {
        let workloads = Suite::workloads(libraries);
        let names = libraries.iter().map(|library| library.name).collect();
        for (kind, filter, names) in [("workload", &self.workloads, workloads), ("library", &self.libraries, names)] {
            if !names.iter().any(|name| selects(filter, name)) {
                return Err(format!("no {kind} matches `{filter}`; choose from {}", names.join(", ")));
            }
        }
        Ok(self)
    }

    pub(super) fn wants_workload(&self, name: &str) -> bool {
        selects(&self.workloads, name)
    }

    pub(super) fn wants_library(&self, name: &str) -> bool {
        selects(&self.libraries, name)
    }
}

fn selects(filter: &str, name: &str) -> bool {
    filter.split(',').any(|part| name.contains(part))
}
