//! Arithmetic that gives the same bits everywhere: IEEE 754 fixes `+ - * /` and `sqrt`, but not `sin`.

use serde::Serialize;
use std::ops::{Add, Mul, Sub};

/// A point or a direction, in tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Vec2 {
    /// To the right.
    pub x: f32,
    /// Downwards.
    pub y: f32,
}

impl Vec2 {
    /// A vector from its parts.
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// The tile that holds this point.
    pub fn tile(self) -> (i32, i32) {
        (self.x.floor() as i32, self.y.floor() as i32)
    }

    /// The middle of a tile.
    pub fn centre_of((x, y): (i32, i32)) -> Self {
        Self::new(x as f32 + 0.5, y as f32 + 0.5)
    }

    pub(crate) fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    pub(crate) fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// The same direction with length 1. Zero stays zero.
    pub(crate) fn unit(self) -> Self {
        let length = self.length();
        if length > 0.0 { self * (1.0 / length) } else { self }
    }

    /// A quarter turn, clockwise on the screen.
    pub fn right(self) -> Self {
        Self::new(-self.y, self.x)
    }
}

impl Add for Vec2 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vec2 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Vec2 {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// The SplitMix64 generator.
pub(crate) struct Random(u64);

impl Random {
    /// One of many separate sequences for a seed.
    pub(crate) fn new(seed: u64, sequence: u64) -> Self {
        Self(Self(seed).bits() ^ Self(!sequence).bits())
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number in `0..limit`, for a positive `limit`.
    pub(crate) fn below(&mut self, limit: i32) -> i32 {
        (self.bits() % limit as u64) as i32
    }
}
