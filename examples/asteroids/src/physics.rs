//! The two problems: the constants, the formulas and the spheres that every model shares.

use std::array::from_fn;
use std::fmt;
use std::ops::Range;

/// A point or a direction.
pub type Vec3 = [f32; 3];

/// The side of the cube, whose centre is the origin.
pub const SIDE: f32 = 1000.0;
/// The simulated seconds in a frame.
pub const STEP: f32 = 1.0 / 60.0;
/// The highest speed along an axis. It keeps a step shorter than the cube, so one wrap is enough.
pub const MAX_SPEED: f32 = 6000.0;
/// Added to each squared distance, so that coincident spheres pull with no force instead of NaN.
pub const SOFTENING: f32 = 25.0;

/// What a frame computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    /// Spheres move by their velocity: O(n).
    Movement,
    /// Each is also pulled by every other: O(n²).
    Gravity(Law),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Movement => "movement",
            Self::Gravity(Law::Original) => "gravity",
            Self::Gravity(Law::Newton) => "gravity (Newton)",
        })
    }
}

/// The force between masses `M` and `m` at distance `r`. Either way, `M` accelerates by `F / M`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Law {
    /// `F = G(M + m) / r²`
    #[default]
    Original,
    /// `F = GMm / r²`
    Newton,
}

impl Law {
    /// `G`, chosen for each law so that a hundred spheres visibly fall together.
    #[inline(always)]
    pub fn constant(self) -> f32 {
        match self {
            Self::Original => 5000.0,
            Self::Newton => 15.0,
        }
    }

    /// The force, over `G`, on mass `own` from mass `other` at `offset` from it.
    #[inline(always)]
    pub fn force(self, own: f32, other: f32, [x, y, z]: Vec3) -> Vec3 {
        let masses = match self {
            Self::Original => own + other,
            Self::Newton => own * other,
        };
        let squared = x * x + y * y + z * z + SOFTENING;
        let strength = masses / (squared * squared.sqrt());
        [x * strength, y * strength, z * strength]
    }

    /// The velocity after one frame under a sum of [`force`](Self::force)s.
    #[inline(always)]
    pub fn accelerate(self, velocity: Vec3, force: Vec3, mass: f32) -> Vec3 {
        let scale = self.constant() * STEP / mass;
        from_fn(|axis| (velocity[axis] + force[axis] * scale).clamp(-MAX_SPEED, MAX_SPEED))
    }
}

/// `a + b`
#[inline(always)]
pub fn add(a: Vec3, b: Vec3) -> Vec3 {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

/// `a - b`
#[inline(always)]
pub fn sub(a: Vec3, b: Vec3) -> Vec3 {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// One coordinate after a frame, wrapped into the cube. It compiles without branches.
#[inline(always)]
pub fn advance_axis(position: f32, velocity: f32) -> f32 {
    let moved = position + velocity * STEP;
    moved - if moved.abs() > SIDE / 2.0 { SIDE.copysign(moved) } else { 0.0 }
}

/// A position after a frame, wrapped into the cube.
#[inline(always)]
pub fn advance(position: Vec3, velocity: Vec3) -> Vec3 {
    [
        advance_axis(position[0], velocity[0]),
        advance_axis(position[1], velocity[1]),
        advance_axis(position[2], velocity[2]),
    ]
}

/// The state of one sphere, as it goes into and comes out of any model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// Its centre, in the cube.
    pub position: Vec3,
    /// Units per second.
    pub velocity: Vec3,
    /// Its size on the screen. Spheres pass through each other.
    pub radius: f32,
    /// The radius, cubed.
    pub mass: f32,
}

/// The spheres with these numbers. Each depends only on the problem, the seed and its number.
pub fn scatter(problem: Problem, seed: u64, numbers: Range<usize>) -> impl Iterator<Item = Sphere> {
    numbers.map(move |number| {
        let mut random = Random(mix(mix(seed) ^ number as u64));
        let position = from_fn(|_| random.between(-SIDE / 2.0, SIDE / 2.0));
        let (speed, radius) = match problem {
            Problem::Movement => (100.0, 5.0),
            Problem::Gravity(_) => (20.0, random.between(0.5, 20.0)),
        };
        let velocity = from_fn(|_| random.between(-speed, speed));
        Sphere { position, velocity, radius, mass: radius * radius * radius }
    })
}

/// The SplitMix64 generator.
struct Random(u64);

impl Random {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        low + (high - low) * ((mix(self.0) >> 40) as f32 / (1 << 24) as f32)
    }
}

fn mix(bits: u64) -> u64 {
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}
