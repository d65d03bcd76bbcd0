//! A canvas as a PNG file, as coloured text, or as plain text.

use super::{Canvas, Ink};

impl Ink {
    /// Red, green and blue.
    pub fn colour(self) -> [u8; 3] {
        self.looks().0
    }

    /// Its colour, the nearest of a terminal's 256, and a character.
    fn looks(self) -> ([u8; 3], u8, char) {
        match self {
            Self::Unseen => ([16, 18, 20], 232, ' '),
            Self::RedSight => ([62, 34, 34], 52, ' '),
            Self::BlueSight => ([30, 42, 68], 17, ' '),
            Self::SharedSight => ([66, 50, 74], 53, ' '),
            Self::Rock => ([112, 110, 102], 242, '#'),
            Self::Wreck => ([168, 160, 150], 247, 'x'),
            Self::Tracer => ([255, 226, 110], 221, '.'),
            Self::Red => ([255, 96, 80], 203, 'r'),
            Self::Blue => ([90, 172, 255], 75, 'b'),
        }
    }
}

impl Canvas {
    /// The bytes of a PNG file.
    pub fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, (self.pixels.len() / self.width) as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.pixels.iter().flat_map(|ink| ink.colour()).collect::<Vec<_>>())?;
        writer.finish()?;
        Ok(file)
    }

    /// Lines for a terminal, with two pixels in each character.
    pub fn coloured_text(&self) -> String {
        self.text("\x1b[0m\n", |upper, lower| format!("\x1b[38;5;{};48;5;{}m▀", upper.looks().1, lower.looks().1))
    }

    /// Lines of ASCII, where each character shows the more important of two pixels.
    pub fn plain_text(&self) -> String {
        self.text("\n", |upper, lower| upper.max(lower).looks().2.into())
    }

    fn text(&self, line_end: &str, character: impl Fn(Ink, Ink) -> String) -> String {
        let mut text = String::new();
        for rows in self.pixels.chunks(2 * self.width) {
            let lower = |x: usize| rows.get(self.width + x).copied().unwrap_or(Ink::Unseen);
            text.extend((0..self.width).map(|x| character(rows[x], lower(x))));
            text.push_str(line_end);
        }
        text
    }
}
