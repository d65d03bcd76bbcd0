//! The operations that `docs/platforms.md` calls portable, and those that it warns of.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::hint::black_box;

fn hash(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, |hash, value| (hash ^ value).wrapping_mul(0x0100_0000_01b3).rotate_left(23))
}

/// Applies an operation to 20,000 pairs of positive numbers.
fn singles(operation: fn(f32, f32) -> f32) -> u64 {
    hash((1..=20_000).map(|n| black_box(operation)(n as f32 / 777.0, (n % 97 + 1) as f32 / 13.0).to_bits().into()))
}

fn doubles(operation: fn(f64, f64) -> f64) -> u64 {
    hash((1..=20_000).map(|n| black_box(operation)(n as f64 / 777.0, (n % 97 + 1) as f64 / 13.0).to_bits()))
}

fn zeros(operation: fn(f32, f32) -> f32) -> u64 {
    hash([(0.0, -0.0), (-0.0, 0.0)].map(|(a, b)| black_box(operation)(a, b).to_bits().into()))
}

pub(crate) fn results() -> Vec<(String, bool, u64)> {
    let nan = black_box(0.0_f32) / black_box(0.0);
    let portable = [
        ("+ - * / %", singles(|a, b| (a + b) * a - a / b + a % b)),
        ("+ - * / % of f64", doubles(|a, b| (a + b) * a - a / b + a % b)),
        ("sqrt", singles(|a, _| a.sqrt()) ^ doubles(|a, _| a.sqrt())),
        ("mul_add", singles(|a, b| a.mul_add(b, a)) ^ doubles(|a, b| a.mul_add(b, a))),
        ("floor, ceil, round", singles(|a, b| a.floor() + b.ceil() + (a * b).round())),
        ("subnormal numbers", singles(|a, b| a * f32::MIN_POSITIVE / (b * 100.0))),
        ("casts", hash([nan, -1.5, 1e30, f32::NEG_INFINITY].map(|it| black_box(it) as i32 as u64))),
        ("libm::sinf", singles(|a, _| libm::sinf(a))),
        ("libm::cosf", singles(|a, _| libm::cosf(a))),
        ("libm::expf", singles(|a, _| libm::expf(a))),
        ("libm::logf", singles(|a, _| libm::logf(a))),
        ("libm::powf", singles(libm::powf)),
        ("libm::atan2f", singles(libm::atan2f)),
        ("libm::sin", doubles(|a, _| libm::sin(a))),
        ("libm::exp", doubles(|a, _| libm::exp(a))),
        ("libm::pow", doubles(libm::pow)),
        ("a comparison of zeros", zeros(|a, b| if a > b { a } else { b })),
        ("max of zeros, plus zero", zeros(|a, b| a.max(b) + 0.0)),
    ];
    let unportable = [
        ("f32::sin", singles(|a, _| a.sin())),
        ("f32::cos", singles(|a, _| a.cos())),
        ("f32::exp", singles(|a, _| a.exp())),
        ("f32::ln", singles(|a, _| a.ln())),
        ("f32::powf", singles(f32::powf)),
        ("f32::atan2", singles(f32::atan2)),
        ("f64::sin", doubles(|a, _| a.sin())),
        ("f64::exp", doubles(|a, _| a.exp())),
        ("f64::powf", doubles(f64::powf)),
        ("f32::max of zeros", zeros(f32::max)),
        ("f32::min of zeros", zeros(f32::min)),
        ("the bits of a NaN", nan.to_bits().into()),
        ("usize::wrapping_mul", black_box(100_000_usize).wrapping_mul(100_000) as u64),
        ("Hash of a slice", BuildHasherDefault::<DefaultHasher>::new().hash_one([1_u8, 2].as_slice())),
        ("the order of a HashSet", hash((0..100).collect::<HashSet<u64>>())),
        ("the same, with fixed keys", hash((0..100).collect::<HashSet<u64, BuildHasherDefault<DefaultHasher>>>())),
    ];
    let portable = portable.map(|(name, hash)| (name.to_owned(), true, hash));
    portable.into_iter().chain(unportable.map(|(name, hash)| (name.to_owned(), false, hash))).collect()
}
