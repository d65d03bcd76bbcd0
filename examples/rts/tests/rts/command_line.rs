//! The program in one process: its output and its messages.

use crate::process::run;
use crate::{SKIRMISH, play};
use ecs::prelude::*;
use ecs_rts::draw::Ink;
use ecs_rts::sim::{Game, Setup};
use std::path::Path;

#[test]
fn a_headless_run_ends_with_the_checksum_of_its_game() {
    let setup = Setup { ticks: 20, ..SKIRMISH };
    let mut game = Game::new(setup);
    play(&mut game, setup, setup.ticks);
    assert_eq!(run(&format!("--headless {setup}")).checksum(), game.checksum());
    assert_ne!(run(&format!("--headless {}", Setup { seed: 8, ..setup })).checksum(), game.checksum());
}

#[test]
fn the_smallest_games_run() {
    for mode in ["", "--sync-test"] {
        let outcome = run(&format!("--headless --units 2 --ticks 0 {mode}"));
        assert_eq!(outcome.checksum(), Game::new(Setup { units: 2, ticks: 0, seed: 1 }).checksum());
    }
}

#[test]
fn without_a_terminal_the_field_is_printed_as_plain_text() {
    let outcome = run("--units 20 --ticks 1");
    let field = outcome.lines[1..outcome.lines.len() - 2].concat();
    assert!(['r', 'b', '#'].iter().all(|&mark| field.contains(mark)), "{outcome:?}");
    assert!(!field.contains('\x1b'));
}

#[test]
fn the_png_shows_the_battle() {
    let name = format!("battle-{}.png", std::process::id());
    run(&format!("--headless {SKIRMISH} --png {name}")).checksum();
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let file = std::fs::read(&path).unwrap();
    std::fs::remove_file(path).unwrap();

    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    for ink in [Ink::Red, Ink::Blue, Ink::Rock, Ink::Wreck, Ink::Tracer, Ink::SharedSight] {
        assert!(pixels.chunks(3).any(|pixel| pixel == ink.colour()), "no {ink:?}");
    }
}

#[test]
fn the_benchmark_checks_its_results_and_prints_a_ratio_per_row() {
    let outcome = run("--bench --units 300");
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    let rows = outcome.lines_starting("1% moving");
    assert!(rows.len() == 2 && rows.iter().all(|row| row.ends_with('x')), "{outcome:?}");
}

#[test]
fn bad_values_are_refused_before_the_game_starts() {
    for (arguments, message) in [
        ("--units 1", "1 is not in 2..=1000000"),
        ("--units many", "invalid value 'many' for '--units <N>'"),
        ("--ticks -1", "invalid value '-1' for '--ticks <N>'"),
        ("--threads 0", "0 is not in 1..=256"),
        ("--vectors huge", "possible values: baseline, widest"),
        ("--png no/such/folder.png", "the folder no/such does not exist"),
        ("--png .", "expected the name of a file"),
        ("--port 70000", "invalid value '70000' for '--port <PORT>'"),
        ("--peer 7001", "as in 127.0.0.1:7001"),
        ("--peer 127.0.0.1:0", "as in 127.0.0.1:7001"),
        ("--port 0 --lag 7", "7 is not in 0..=6"),
        ("--lag 2", "--port <PORT>|--peer <IP:PORT>"),
        ("--port 0 --sync-test", "cannot be used with"),
        ("--bench --ticks 5", "cannot be used with"),
    ] {
        let outcome = run(arguments);
        outcome.assert_fails_with(message);
        assert!(outcome.lines.is_empty(), "{outcome:?}");
    }
}
