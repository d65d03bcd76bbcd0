//! Pixels, addressed in the field's own coordinates.

use crate::sim::Vec2;

/// What a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ink {
    /// Ground that nobody sees.
    Unseen,
    /// Ground that only red sees.
    RedSight,
    /// Ground that only blue sees.
    BlueSight,
    /// Ground that both see.
    SharedSight,
    /// A rock.
    Rock,
    /// A dead unit.
    Wreck,
    /// A shot.
    Tracer,
    /// A red unit.
    Red,
    /// A blue unit.
    Blue,
}

/// A picture of the field.
pub struct Canvas {
    pub(super) width: usize,
    pub(super) pixels: Vec<Ink>,
    /// Pixels per tile.
    scale: f32,
}

impl Canvas {
    pub(super) fn fitting(field: (i32, i32), width: usize, height: usize) -> Self {
        let scale = (width as f32 / field.0 as f32).min(height as f32 / field.1 as f32);
        let [width, height] = [field.0, field.1].map(|tiles| ((tiles as f32 * scale).round() as usize).max(1));
        Self { width, pixels: vec![Ink::Unseen; width * height], scale }
    }

    /// What is drawn at a point of the field.
    pub fn at(&self, point: Vec2) -> Option<Ink> {
        self.index(point).map(|index| self.pixels[index])
    }

    pub(super) fn fill(&mut self, ink_at: impl Fn(Vec2) -> Ink) {
        for (index, pixel) in self.pixels.iter_mut().enumerate() {
            let centre = Vec2::centre_of(((index % self.width) as i32, (index / self.width) as i32));
            *pixel = ink_at(centre * (1.0 / self.scale));
        }
    }

    pub(super) fn line(&mut self, from: Vec2, to: Vec2, ink: Ink) {
        let steps = ((to - from).length() * self.scale) as u32;
        for step in 0..=steps {
            self.plot(from + (to - from) * (step as f32 / steps.max(1) as f32), ink);
        }
    }

    pub(super) fn disc(&mut self, centre: Vec2, radius: f32, ink: Ink) {
        let reach = (radius * self.scale) as i32;
        for y in -reach..=reach {
            for x in (-reach..=reach).filter(|x| x * x + y * y <= reach * (reach + 1)) {
                self.plot(centre + Vec2::new(x as f32, y as f32) * (1.0 / self.scale), ink);
            }
        }
    }

    fn plot(&mut self, point: Vec2, ink: Ink) {
        if let Some(index) = self.index(point) {
            self.pixels[index] = ink;
        }
    }

    fn index(&self, point: Vec2) -> Option<usize> {
        let (x, y) = (point * self.scale).tile();
        let (x, y) = (usize::try_from(x).ok()?, usize::try_from(y).ok()?);
        (x < self.width && y < self.pixels.len() / self.width).then(|| y * self.width + x)
    }
}
