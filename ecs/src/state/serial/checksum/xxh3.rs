//! XXH3 of one whole piece, in steps whose results can be kept.
//!
//! XXH3 adds what each KiB of its input gives to eight lanes, and scrambles the lanes in between. What is added does
//! not depend on the lanes, and is itself a sum over words. So a word can be exchanged for another. Libraries do not show these steps.

use super::output::PIECE;
use core::hint::black_box;

pub(super) const CHUNK: usize = 1024;
pub(super) const CHUNKS: usize = PIECE / CHUNK;

/// What one chunk adds to the lanes.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Summand([u64; 8]);

/// The default secret of the specification.
const SECRET: [u128; 12] = [
    0xb8fe6c39_23a44bbe_7c01812c_f721ad1c,
    0xded46de9_839097db_7240a4a4_b7b3671f,
    0xcb79e64e_ccc0e578_825ad07d_ccff7221,
    0xb8084674_f743248e_e03590e6_813a264c,
    0x3c2852bb_91c300cb_88d0658b_1b532ea3,
    0x71644897_a20df94e_3819ef46_a9deacd8,
    0xa8fa763f_e39c343f_f9dcbbc7_c70b4f1d,
    0x8a51e04b_cdb45931_c89f7ec9_d9787364,
    0xeac5ac83_34d3ebc3_c581a0ff_fa1363eb,
    0x170ddd51_b7f0da49_d3165526_29d4689e,
    0x2b16be58_7d47a1fc_8ff8b8d1_7ad031ce,
    0x45cb3a8f_95160428_afd7fbca_bb4b407e,
];

const PRIMES_32: [u64; 3] = [0x9E37_79B1, 0x85EB_CA77, 0xC2B2_AE3D];
const PRIMES_64: [u64; 5] =
    [0x9E37_79B1_85EB_CA87, 0xC2B2_AE3D_27D4_EB4F, 0x1656_67B1_9E37_79F9, 0x85EB_CA77_C2B2_AE63, 0x27D4_EB2F_1656_67C5];

/// The eight little-endian words of the secret from a byte on.
const fn key(start: usize) -> [u64; 8] {
    let (mut words, mut at) = ([0; 8], 0);
    while at < 64 {
        words[at / 8] |= (SECRET[(start + at) / 16].to_be_bytes()[(start + at) % 16] as u64) << (at % 8 * 8);
        at += 1;
    }
    words
}

/// A key for each 64 bytes of a chunk.
const fn keys(last: usize) -> [Summand; 16] {
    let (mut keys, mut stripe) = ([Summand(key(last)); 16], 0);
    while stripe < 15 {
        keys[stripe] = Summand(key(stripe * 8));
        stripe += 1;
    }
    keys
}

/// The last chunk of a piece has its own.
static KEYS: [[Summand; 16]; 2] = [keys(120), keys(121)];

#[inline(always)]
fn product(keyed: u64) -> u64 {
    (keyed & 0xFFFF_FFFF) * (keyed >> 32)
}

impl Summand {
    /// Exchanges a word of the chunk, which is word `at` of its section.
    #[inline]
    pub(super) fn exchange(&mut self, at: usize, old: u64, new: u64) {
        let is_last = at / (CHUNK / 8) % CHUNKS == CHUNKS - 1;
        let (lane, lanes) = (at % 8, &mut self.0);
        let key = KEYS[usize::from(is_last)][at / 8 % 16].0[lane];
        lanes[lane] = lanes[lane].wrapping_sub(product(old ^ key)).wrapping_add(product(new ^ key));
        lanes[lane ^ 1] = lanes[lane ^ 1].wrapping_sub(old).wrapping_add(new);
    }
}

/// `nth` is the chunk's place in its piece.
#[inline(always)]
pub(super) fn summand(chunk: &[u8; CHUNK], nth: usize) -> Summand {
    let (mut products, mut words) = ([0_u64; 8], [0_u64; 8]);
    // The optimizer makes vectors of the lanes only if it can neither unroll this loop nor make vectors of stripes.
    for (stripe, key) in chunk.as_chunks::<64>().0.iter().zip(black_box(&KEYS[usize::from(nth == CHUNKS - 1)][..])) {
        black_box(());
        for (lane, word) in stripe.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).enumerate() {
            products[lane] = products[lane].wrapping_add(product(word ^ key.0[lane]));
            words[lane] = words[lane].wrapping_add(word);
        }
    }
    Summand(core::array::from_fn(|lane| products[lane].wrapping_add(words[lane ^ 1])))
}

/// The lanes at the end of the piece whose chunks give these.
#[inline(always)]
pub(super) fn combine([first, rest @ ..]: &[Summand; CHUNKS]) -> Summand {
    let ([a, b, c], [d, e, f, g, h]) = (PRIMES_32, PRIMES_64);
    let mut lanes: [u64; 8] = core::array::from_fn(|lane| [c, d, e, f, g, b, h, a][lane].wrapping_add(first.0[lane]));
    for next in rest {
        for (lane, it) in lanes.iter_mut().enumerate() {
            *it = (*it ^ *it >> 47 ^ const { key(128) }[lane]).wrapping_mul(a).wrapping_add(next.0[lane]);
        }
    }
    Summand(lanes)
}

/// The hash of a piece that ends with these lanes.
#[inline(always)]
pub(super) fn merge(Summand(lanes): &Summand) -> u64 {
    let keyed = |lane: usize| u128::from(lanes[lane] ^ const { key(11) }[lane]);
    let mut sum = PRIMES_64[0].wrapping_mul(PIECE as u64);
    for lane in [0, 2, 4, 6] {
        let product = keyed(lane) * keyed(lane + 1);
        sum = sum.wrapping_add((product ^ product >> 64) as u64);
    }
    let spread = (sum ^ sum >> 37).wrapping_mul(0x1656_6791_9E37_79F9);
    spread ^ spread >> 32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_steps_give_what_the_library_does() {
        let piece: [u8; PIECE] = core::array::from_fn(|at| (at * at / 7) as u8);
        let summands = core::array::from_fn(|nth| summand(&piece.as_chunks().0[nth], nth));
        assert_eq!(merge(&combine(&summands)), twox_hash::XxHash3_64::oneshot(&piece));
    }
}
