//! What is printed while a game is played.

use crate::Result;
use crate::draw::picture;
use crate::net::Audience;
use crate::options::Options;
use crate::sim::{Army, Game, TICKS_PER_SECOND};
use std::io::{IsTerminal, Write, stdout};
use std::time::{Duration, Instant};

/// With the score under it, the picture fits a terminal of 80 by 24 characters.
const PIXELS: (usize, usize) = (78, 44);

pub(crate) struct Screen {
    headless: bool,
    animated: bool,
    pub(crate) trace: bool,
    /// The lines of the last picture, which the next overwrites.
    lines: usize,
    next_frame: Instant,
}

impl Screen {
    pub(crate) fn new(options: &Options) -> Self {
        let animated = !options.headless && stdout().is_terminal();
        Self { headless: options.headless, animated, trace: options.trace, lines: 0, next_frame: Instant::now() }
    }

    /// Shows the field, unless headless, and the score.
    pub(crate) fn show(&mut self, game: &mut Game) -> Result<()> {
        let mut text = String::new();
        if !self.headless {
            let canvas = picture(game, PIXELS.0, PIXELS.1);
            text = if self.animated { canvas.coloured_text() } else { canvas.plain_text() };
        }
        let [red, blue] = Army::BOTH.map(|army| game.strength(army));
        let erase = if self.animated { "\x1b[K" } else { "" };
        text += &format!("tick {}: red {red}, blue {blue}{erase}\n", game.played());

        let rewind = if self.lines > 0 { format!("\x1b[{}A", self.lines) } else { String::new() };
        self.lines = text.lines().count();
        Ok(stdout().write_all((rewind + &text).as_bytes())?)
    }
}

impl Audience for Screen {
    fn advanced(&mut self, game: &mut Game) -> Result<()> {
        if self.animated {
            self.show(game)?;
            self.next_frame = Instant::now().max(self.next_frame + Duration::from_secs(1) / TICKS_PER_SECOND);
            std::thread::sleep(self.next_frame.saturating_duration_since(Instant::now()));
        }
        Ok(())
    }

    fn confirmed(&mut self, tick: u32, checksum: u64) -> Result<()> {
        if self.trace {
            writeln!(stdout(), "confirmed {tick} {checksum:016x}")?;
        }
        Ok(())
    }
}
