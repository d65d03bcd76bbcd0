//! Serves a sea battle to the inspector, with control, history and saves turned on.
//!
//! `cargo run --release --example inspect [SHIPS] [PORT]`

mod sea;

use ecs::prelude::*;
use ecs_inspect::Inspector;
use std::process::ExitCode;
use std::time::{Duration, Instant};

const FRAME: Duration = Duration::from_micros(16_667);
const MOST_SHIPS: u32 = 2_000_000;

fn play(ships: u32, port: u16) -> std::io::Result<()> {
    let mut sea = sea::launch(ships);
    let mut inspector = Inspector::new().with_control().with_history(600).with_saves().serve(port)?;
    loop {
        let start = Instant::now();
        if inspector.update(&mut sea) {
            sea.run::<sea::Tick>();
        }
        std::thread::sleep(FRAME.saturating_sub(start.elapsed()));
    }
}

fn options(arguments: &[String]) -> Option<(u32, u16)> {
    let ships = arguments.first().map_or(Ok(5000), |text| text.parse()).ok().filter(|&ships| ships <= MOST_SHIPS)?;
    let port = arguments.get(1).map_or(Ok(7878), |text| text.parse()).ok()?;
    (arguments.len() <= 2).then_some((ships, port))
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let Some((ships, port)) = options(&arguments) else {
        eprintln!("usage: inspect [SHIPS] [PORT], with at most {MOST_SHIPS} ships; the defaults are 5000 and 7878");
        return ExitCode::from(2);
    };
    play(ships, port).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// The page polls all of this while the game runs on several threads.
#[test]
fn a_watched_battle_goes_as_an_unwatched_one() {
    let (mut watched, mut alone) = (sea::launch(300), sea::launch(300));
    let mut inspector = Inspector::new().with_history(8);
    for _ in 0..400 {
        for request in [r#"{"profile":{}}"#, r#"{"events":{}}"#, r#"{"find":{"query":"Hull.left < 50"}}"#] {
            assert!(inspector.handle(&mut watched, request).starts_with(r#"{"ok""#));
        }
        assert!(inspector.update(&mut watched));
        watched.run::<sea::Tick>();
        alone.run::<sea::Tick>();
    }
    assert_eq!(watched.diff(&alone), None);
    assert!(alone.resource::<sea::Score>().sunk.iter().all(|&sunk| sunk > 0), "{:?}", alone.resource::<sea::Score>());
}
