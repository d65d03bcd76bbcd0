//! The program: runs what the command line asks for, and prints the outcome.

use crate::net::{self, Audience, Link, Rollbacks};
use crate::options::Options;
use crate::screen::Screen;
use crate::sim::{Game, Setup};
use crate::{Result, bench, draw};
use clap::Parser;
use ecs::prelude::*;
use std::io::{ErrorKind, Write, stdout};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    let Err(error) = run(&Options::parse()) else { return ExitCode::SUCCESS };
    // A reader such as `head` has had enough, and needs no message.
    if error.downcast_ref::<std::io::Error>().is_none_or(|error| error.kind() != ErrorKind::BrokenPipe) {
        eprintln!("error: {error}");
    }
    ExitCode::FAILURE
}

fn run(options: &Options) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads()).build()?;
    pool.install(|| if options.bench { benchmark(options) } else { battle(options) })
}

fn battle(options: &Options) -> Result<()> {
    let (setup, address) = (options.setup(), options.address()?);
    let mut game = Game::new(setup);
    options.tune(&mut game);
    writeln!(stdout(), "{}", describe(setup, &game))?;

    let mut screen = Screen::new(options);
    let report = |Rollbacks { count, ticks }| format!("{count} rollbacks over {ticks} ticks");
    let verdict = if let Some(address) = address {
        let link = Link::open(address, options.peer, setup, options.lag)?;
        writeln!(stdout(), "listening on {}", link.address()?)?;
        let (army, rollbacks) = net::play(&mut game, link, Duration::from_secs(options.timeout), &mut screen)?;
        format!("played {}; the peer agrees: {}\n", format!("{army:?}").to_lowercase(), report(rollbacks))
    } else if options.sync_test {
        format!("sync test passed: {}\n", report(net::sync_test(&mut game, setup, &mut screen)?))
    } else {
        play_alone(&mut game, setup, &mut screen)?;
        String::new()
    };

    let saved = options.png.as_deref().map_or(Ok(()), |path| save_picture(&mut game, path));
    screen.show(&mut game)?;
    writeln!(stdout(), "{verdict}checksum {:016x}", game.checksum())?;
    saved
}

fn play_alone(game: &mut Game, setup: Setup, screen: &mut Screen) -> Result<()> {
    loop {
        if screen.trace {
            screen.confirmed(game.played(), game.checksum())?;
        }
        if game.played() == setup.ticks {
            return Ok(());
        }
        game.step(setup.orders(game.played()));
        screen.advanced(game)?;
    }
}

fn save_picture(game: &mut Game, path: &Path) -> Result<()> {
    let bytes = draw::picture(game, 1280, 800).png()?;
    Ok(std::fs::write(path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))?)
}

fn describe(setup: Setup, game: &Game) -> String {
    let (threads, vectors) = (rayon::current_num_threads(), format!("{:?}", game.vector_width()).to_lowercase());
    format!("units {}, seed {}, threads {threads}, vectors {vectors}", setup.units, setup.seed)
}

fn benchmark(options: &Options) -> Result<()> {
    let mut sample = Game::default();
    options.tune(&mut sample);
    writeln!(stdout(), "{}", describe(options.setup(), &sample))?;
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; measure with --release");
    }
    writeln!(stdout(), "{:<24}{:>14}{:>14}{:>9}", "grid and sight", "upkeep", "recompute", "ratio")?;
    for (name, turning) in [("1% moving", 0), ("1% moving, 10% turning", 10)] {
        let minima = bench::measure(options.setup(), turning, |game| options.tune(game))?;
        let [upkeep, recompute] = [minima.upkeep, minima.recompute].map(|time| time.as_secs_f64() * 1e6);
        writeln!(stdout(), "{name:<24}{upkeep:>11.1} µs{recompute:>11.1} µs{:>8.1}x", recompute / upkeep)?;
    }
    Ok(writeln!(stdout(), "both gave the same grid and sight in every round")?)
}
