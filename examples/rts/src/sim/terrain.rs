//! The field and its rocks, which stop units and their sight.

use super::math::Random;
use super::{Sight, Vec2};
use serde::Serialize;
use std::sync::Arc;

/// Solid tiles around the field, so that a unit's whole window of sight is in the map.
const MARGIN: i32 = Sight::RADIUS;

/// Each plot of this many tiles square has one round rock. No two touch, so no unit is walled in.
const PLOT: i32 = 10;

/// The map. It never changes, so snapshots share it and a checksum needs only what it was made from.
#[derive(Clone, Default, Serialize)]
pub struct Terrain {
    width: i32,
    height: i32,
    seed: u64,
    /// One bit per tile, margin included.
    #[serde(skip)]
    solid: Arc<[u8]>,
}

impl Terrain {
    /// A field with room for `units`, at the same density whatever their number.
    pub(crate) fn new(units: u32, seed: u64) -> Self {
        let height = (units * 4).isqrt().max(30) as i32;
        let mut terrain = Self { width: height * 8 / 5, height, seed, solid: Arc::default() };
        // Spare bytes let `row` read four at the last tile.
        let mut solid = vec![u8::MAX; terrain.bit((0, height + MARGIN)) / 8 + 4];
        for (x, y) in terrain.tiles().filter(|&tile| !terrain.grows_rock(tile)) {
            let bit = terrain.bit((x, y));
            solid[bit / 8] &= !(1 << (bit % 8));
        }
        terrain.solid = solid.into();
        terrain
    }

    /// The middle tile and the squared radius of the rock in a tile's plot. Only whole plots have one.
    fn rock(&self, (x, y): (i32, i32)) -> Option<((i32, i32), i32)> {
        let (left, top) = (x - x % PLOT, y - y % PLOT);
        let mut random = Random::new(self.seed, (top as u64 + 1) << 40 | left as u64);
        let middle = (left + 3 + random.below(PLOT - 6), top + 3 + random.below(PLOT - 6));
        (left + PLOT <= self.width && top + PLOT <= self.height).then(|| (middle, random.below(7)))
    }

    fn grows_rock(&self, (x, y): (i32, i32)) -> bool {
        self.rock((x, y)).is_some_and(|(middle, size)| (x - middle.0).pow(2) + (y - middle.1).pow(2) <= size)
    }

    /// The direction away from the rock that a point of the field is close to, if there is one.
    pub(crate) fn away_from_rock(&self, point: Vec2) -> Option<Vec2> {
        let (middle, size) = self.rock(point.tile())?;
        let away = point - Vec2::centre_of(middle);
        (away.length() < (size as f32).sqrt() + 1.0).then(|| away.unit())
    }

    /// Width and height in tiles.
    pub fn size(&self) -> (i32, i32) {
        (self.width, self.height)
    }

    /// Every tile of the field, row by row.
    pub fn tiles(&self) -> impl Iterator<Item = (i32, i32)> + use<> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| (x, y)))
    }

    /// Whether a tile is on the field and free of rock.
    pub fn is_open(&self, (x, y): (i32, i32)) -> bool {
        (0..self.width).contains(&x) && (0..self.height).contains(&y) && self.row((x, y)) & 1 == 0
    }

    /// Which of the 16 tiles from `first` to the right are solid.
    pub(crate) fn row(&self, first: (i32, i32)) -> u16 {
        let bit = self.bit(first);
        let bytes = self.solid[bit / 8..].first_chunk().expect("the map ends in spare bytes");
        (u32::from_le_bytes(*bytes) >> (bit % 8)) as u16
    }

    fn bit(&self, (x, y): (i32, i32)) -> usize {
        ((y + MARGIN) * (self.width + 2 * MARGIN) + x + MARGIN) as usize
    }
}
