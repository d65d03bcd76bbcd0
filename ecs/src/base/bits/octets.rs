//! Finds eight neighbours in a word, which is what a vector loop takes at a time.

#![forbid(unsafe_code)]

use super::lowest;

/// Bit `8 * n` is set if byte `n` of `mask` is full.
#[inline(always)]
pub(crate) fn full_octets(mask: u64) -> u64 {
    const LOW: u64 = 0x0101_0101_0101_0101;
    (((mask & (LOW * 0x7F)) + LOW) & mask & (LOW << 7)) >> 7
}

/// The first bit of each whole eight in the lowest run of a non-zero `mask`.
#[inline(always)]
pub(crate) fn leading_octets(mask: u64) -> u64 {
    let run = mask >> lowest(mask);
    full_octets(run & !run.wrapping_add(1)) << lowest(mask)
}

#[cfg(test)]
mod tests {
    use super::{full_octets, leading_octets};

    #[test]
    fn only_full_bytes_are_octets() {
        for byte in 0..=255u64 {
            assert_eq!(full_octets(0xFF00_00FF | byte << 8), 0x0100_0001 | u64::from(byte == 255) << 8);
        }
        assert_eq!(full_octets(u64::MAX), 0x0101_0101_0101_0101);
    }

    #[test]
    fn leading_octets_end_with_the_first_run() {
        assert_eq!(leading_octets(0xFF00_0000 | 0x7_FFFF << 3), 1 << 3 | 1 << 11);
        assert_eq!(leading_octets(0xFF00 | 0x7F), 0);
        assert_eq!(leading_octets(u64::MAX << 55), 1 << 55);
    }
}
