//! A picture made of coloured characters.

use std::fmt;

pub use crossterm::style::Color as Ink;

pub const COLUMNS: usize = 72;
pub const ROWS: usize = 21;
/// The rows from here on are kept free for notices.
pub const NOTICE_ROW: usize = 17;

#[derive(PartialEq)]
pub struct Canvas(pub [[(char, Ink); COLUMNS]; ROWS]);

impl Default for Canvas {
    fn default() -> Self {
        Self([[(' ', Ink::Reset); COLUMNS]; ROWS])
    }
}

impl Canvas {
    /// Writes as much of `text` as fits in the row.
    pub fn write(&mut self, column: usize, row: usize, text: &str, ink: Ink) {
        let Some(row) = self.0.get_mut(row) else { return };
        row.iter_mut().skip(column).zip(text.chars()).for_each(|(place, letter)| *place = (letter, ink));
    }

    /// Writes `text` from the start of `row`, and goes on in the rows below.
    pub fn paragraph(&mut self, row: usize, text: &str, ink: Ink) {
        let letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
        self.0.iter_mut().skip(row).flatten().zip(letters).for_each(|(place, letter)| *place = (letter, ink));
    }
}

/// The characters, without their colours.
impl fmt::Display for Canvas {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = self.0.map(|row| row.iter().map(|place| place.0).collect::<String>().trim_end().to_owned());
        f.write_str(rows.join("\n").trim_end())
    }
}
