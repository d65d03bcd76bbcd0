//! A running game and its save file. The terminal and scripts both play through this.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use ecs::LoadError;
use ecs::prelude::*;
use serde::de::IgnoredAny;

use crate::canvas::{self, Canvas, Ink};
use crate::files;
use crate::game::{Draw, Game, Key, Request, Tick};

pub struct Session {
    game: Game,
    save: PathBuf,
    /// What the last key led to. It is outside the world, so that a resumed game does not say "Saved."
    pub notice: String,
    pub has_quit: bool,
}

impl Session {
    pub fn new(save: PathBuf) -> Self {
        Self { game: Game::default(), save, notice: String::new(), has_quit: false }
    }

    /// Plays one tick. If it cannot save or resume, the game can still go on.
    pub fn tick(&mut self, keys: &[Key]) -> Result<()> {
        for &key in keys {
            self.notice.clear();
            self.game.send(key);
        }
        self.game.run::<Tick>();
        debug_assert_eq!(self.game.skipped_commands(), []);

        // An error drops the later requests, so that "save, quit" does not quit without a save.
        for request in self.game.drain::<Request>().collect::<Vec<_>>() {
            match request {
                Request::Save => self.save().with_context(|| format!("cannot save to {}", self.save.display()))?,
                Request::Resume => self.resume().with_context(|| format!("cannot resume {}", self.save.display()))?,
                Request::Quit => self.has_quit = true,
                Request::Say(text) => self.notice = text,
            }
        }
        Ok(())
    }

    pub fn draw(&mut self) -> Canvas {
        let mut canvas = Canvas::default();
        self.game.run_with::<Draw>(&mut canvas);
        canvas.paragraph(canvas::NOTICE_ROW, &self.notice, Ink::Yellow);
        canvas
    }

    pub fn checksum(&self) -> u64 {
        self.game.checksum()
    }

    fn save(&mut self) -> Result<()> {
        files::replace(&self.save, &serde_json::to_string_pretty(&self.game.save())?)?;
        self.notice = "Saved.".into();
        Ok(())
    }

    fn resume(&mut self) -> Result<()> {
        let text = files::read(&self.save)?;
        // Checks the syntax of the whole file, since `load` stops at the end of the save.
        serde_json::from_str::<IgnoredAny>(&text)?;
        self.game.load(&mut serde_json::Deserializer::from_str(&text)).map_err(|error| with_line(error, &text))?;
        self.notice = "Resumed.".into();
        Ok(())
    }
}

/// A `LoadError` names the section at fault. This adds where the section is in the file.
fn with_line(error: LoadError, text: &str) -> anyhow::Error {
    let section = match &error {
        LoadError::Malformed { section, .. } => section.as_ref(),
        LoadError::Inconsistent { section, .. } => Some(section),
        LoadError::Unknown { sections, .. } => sections.first(),
        _ => None,
    };
    let key = section.map(|section| format!("\"{section}\":"));
    match key.and_then(|key| text.lines().position(|line| line.contains(&key))) {
        Some(before) => anyhow!("{error} (the section starts at line {})", before + 1),
        None => error.into(),
    }
}
