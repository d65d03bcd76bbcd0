//! A buffer of pixels, with lines and text.

use font8x8::legacy::BASIC_LEGACY;

/// The picture's width in pixels.
pub const WIDTH: usize = 960;
/// The picture's height in pixels.
pub const HEIGHT: usize = 720;

const BACKGROUND: u32 = 0x000A_0C16;

/// Red, green and blue, from 0 to 255.
pub(super) type Colour = [f32; 3];

/// A picture of [`WIDTH`] by [`HEIGHT`] pixels.
pub struct Canvas(Vec<u32>);

impl Default for Canvas {
    fn default() -> Self {
        Self(vec![BACKGROUND; WIDTH * HEIGHT])
    }
}

impl Canvas {
    /// The pixels as `0xRRGGBB`, row by row from the top.
    pub fn pixels(&self) -> &[u32] {
        &self.0
    }

    pub(crate) fn to_png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let rgb: Vec<u8> = self.0.iter().flat_map(|pixel| pixel.to_be_bytes().into_iter().skip(1)).collect();
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, WIDTH as u32, HEIGHT as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&rgb)?;
        writer.finish()?;
        Ok(file)
    }

    pub(super) fn clear(&mut self) {
        self.0.fill(BACKGROUND);
    }

    /// Covers a share of a pixel, from 0 to 1, with a colour. Pixels outside the picture are ignored.
    pub(super) fn blend(&mut self, x: usize, y: usize, colour: Colour, cover: f32) {
        if x < WIDTH && y < HEIGHT {
            let pixel = &mut self.0[y * WIDTH + x];
            let [_, red, green, blue] = pixel.to_be_bytes();
            let mix = |old: u8, new: f32| (f32::from(old) * (1.0 - cover) + new * cover) as u8;
            *pixel = u32::from_be_bytes([0, mix(red, colour[0]), mix(green, colour[1]), mix(blue, colour[2])]);
        }
    }

    pub(super) fn line(&mut self, from: [f32; 2], to: [f32; 2], colour: Colour) {
        let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
        let steps = dx.abs().max(dy.abs()).max(1.0);
        for step in 0..=steps as usize {
            let along = step as f32 / steps;
            self.blend((from[0] + dx * along) as usize, (from[1] + dy * along) as usize, colour, 1.0);
        }
    }

    /// Writes ASCII text in characters 16 pixels square.
    pub(super) fn text(&mut self, left: usize, top: usize, text: &str, colour: Colour) {
        for (column, byte) in text.bytes().enumerate() {
            let Some(glyph) = BASIC_LEGACY.get(usize::from(byte)) else { continue };
            for (x, y) in (0..16).flat_map(|y| (0..16).map(move |x| (x, y))) {
                if glyph[y / 2] >> (x / 2) & 1 == 1 {
                    self.blend(left + column * 16 + x, top + y, colour, 1.0);
                }
            }
        }
    }
}
