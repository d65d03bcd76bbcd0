//! Plays in a terminal, in real time.

use std::io::{self, IsTerminal, Write, stdout};
use std::panic;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::style::{Print, ResetColor, SetForegroundColor};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{execute, queue};

use crate::canvas::{COLUMNS, Canvas, ROWS};
use crate::game::{Key, TICKS_PER_SECOND};
use crate::session::Session;

pub fn play(session: Session) -> Result<()> {
    ensure!(stdout().is_terminal(), "the output is no terminal; to play without one, give `--script FILE`");

    // A hook runs before the message is printed. After a `Drop`, that would vanish with the game's screen.
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let _ = restore();
        report(panic);
    }));

    terminal::enable_raw_mode()?;
    let outcome = execute!(stdout(), EnterAlternateScreen, Hide).and_then(|()| run(session));
    Ok(outcome.and(restore())?)
}

fn restore() -> io::Result<()> {
    terminal::disable_raw_mode().and(execute!(stdout(), ResetColor, Show, LeaveAlternateScreen))
}

fn run(mut session: Session) -> io::Result<()> {
    let (mut shown, mut fits) = (None, has_room()?);
    while !session.has_quit {
        let end = Instant::now() + Duration::from_secs(1) / TICKS_PER_SECOND;
        if fits {
            let canvas = session.draw();
            if shown.as_ref() != Some(&canvas) {
                paint(&canvas)?;
                shown = Some(canvas);
            }
        }

        let mut keys = Vec::new();
        while event::poll(end.saturating_duration_since(Instant::now()))? {
            match event::read()? {
                Event::Key(key) if key.kind == KeyEventKind::Release => {}
                Event::Key(key) if key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char('c') => {
                    return Ok(());
                }
                Event::Key(key) => keys.extend(translate(key.code)),
                Event::Resize(..) => (shown, fits) = (None, has_room()?),
                _ => {}
            }
        }

        // The game waits while the player cannot see it.
        if fits && let Err(error) = session.tick(&keys) {
            session.notice = format!("{error:#}");
        }
    }
    Ok(())
}

fn translate(code: KeyCode) -> Option<Key> {
    match code {
        KeyCode::Up => Some(Key::Up),
        KeyCode::Down => Some(Key::Down),
        KeyCode::Left => Some(Key::Left),
        KeyCode::Right => Some(Key::Right),
        KeyCode::Enter => Some(Key::Start),
        KeyCode::Char(letter) => Key::named(&letter.to_string()),
        _ => None,
    }
}

/// Clears the screen, and asks for a larger one if the canvas does not fit.
fn has_room() -> io::Result<bool> {
    let (columns, rows) = terminal::size()?;
    let fits = usize::from(columns) >= COLUMNS && usize::from(rows) >= ROWS;
    execute!(stdout(), ResetColor, Clear(ClearType::All), MoveTo(0, 0))?;
    if !fits {
        execute!(stdout(), Print(format!("Enlarge the terminal to {COLUMNS} x {ROWS}, or quit with Ctrl-C.")))?;
    }
    Ok(fits)
}

fn paint(canvas: &Canvas) -> io::Result<()> {
    let mut frame = Vec::new();
    for (number, row) in (0..).zip(&canvas.0) {
        queue!(frame, MoveTo(0, number))?;
        for run in row.chunk_by(|a, b| a.1 == b.1) {
            queue!(frame, SetForegroundColor(run[0].1), Print(run.iter().map(|place| place.0).collect::<String>()))?;
        }
    }
    stdout().write_all(&frame)?;
    stdout().flush()
}
