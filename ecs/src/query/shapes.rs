//! Guesses from the types of a loop's values how its body is best vectorized.

#![forbid(unsafe_code)]

/// How many numbers the values of some query data have, going by their sizes and alignments.
#[derive(Clone, Copy)]
pub struct Shapes {
    /// Bit `n` is set if some value has `n`. Large counts share the bits of 32 and 63.
    all: u64,
    /// The same for those that can be written.
    written: u64,
}

impl Shapes {
    pub(super) const NONE: Self = Self { all: 0, written: 0 };

    pub(super) const fn of<T>(is_written: bool) -> Self {
        let all = 1
            << match size_of::<T>() / align_of::<T>() {
                numbers @ ..63 => numbers,
                numbers if numbers.is_power_of_two() => 32,
                _ => 63,
            };
        Self { all, written: if is_written { all } else { 0 } }
    }

    pub(super) const fn and(self, other: Self) -> Self {
        Self { all: self.all | other.all, written: self.written | other.written }
    }

    /// Whether the values, but for single numbers, have one shape that fits no vector, as three floats do, and the
    /// results have it too. The body is then likely to treat all fields alike, and is best vectorized over them, which
    /// takes no shuffle. Any other is best vectorized over entities.
    pub(super) const fn is_strided(self) -> bool {
        let several = self.all & !0b11;
        several.is_power_of_two()
            && !several.trailing_zeros().is_power_of_two()
            && (self.written == 0 || self.written & several != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::Shapes;

    #[test]
    fn only_results_of_one_odd_shape_are_strided() {
        let (position, velocity) = (Shapes::of::<[f32; 3]>(true), Shapes::of::<[f32; 3]>(false));
        for other in
            [Shapes::NONE, velocity, Shapes::of::<f32>(true), Shapes::of::<[f64; 3]>(false), Shapes::of::<()>(false)]
        {
            assert!(position.and(other).is_strided());
        }
        assert!(velocity.is_strided() && Shapes::of::<[u8; 100]>(true).is_strided());
        assert!(!position.and(Shapes::of::<[f32; 2]>(false)).is_strided());
        assert!(!velocity.and(Shapes::of::<f32>(true)).is_strided());
        assert!(
            ![Shapes::NONE, Shapes::of::<[f32; 4]>(true), Shapes::of::<[u8; 128]>(true)]
                .iter()
                .any(|it| it.is_strided())
        );
    }
}
