//! Error messages that are put together in constant evaluation.

#![forbid(unsafe_code)]

/// Evaluates `$body` for each `$at` in `$start..$end`. `continue` is allowed.
macro_rules! repeat {
    ($at:ident in $start:expr, $end:expr => $body:block) => {{
        let (mut next, end) = ($start, $end);
        while next < end {
            let $at = next;
            next += 1;
            $body
        }
    }};
}
pub(crate) use repeat;

const CAPACITY: usize = 2048;

/// The text of a compile error; empty if there is none. What does not fit is left out.
#[derive(Clone, Copy)]
pub struct Message {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Message {
    pub(crate) const NONE: Self = Self { bytes: [0; CAPACITY], len: 0 };

    pub(crate) const fn of(pieces: &[&str]) -> Self {
        let mut message = Self::NONE;
        message.push(pieces);
        message
    }

    pub(crate) const fn push(&mut self, pieces: &[&str]) {
        repeat!(piece in 0, pieces.len() => {
            let piece = pieces[piece].as_bytes();
            if self.len + piece.len() <= CAPACITY {
                repeat!(at in 0, piece.len() => { self.bytes[self.len + at] = piece[at]; });
                self.len += piece.len();
            }
        });
    }

    /// The text, if there is an error. Generated code panics with it, so that the error points there.
    #[must_use]
    pub const fn text(&self) -> Option<&str> {
        match core::str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }
}

/// Mixes text into a hash (FNV-1a).
pub(crate) const fn hash_text(mut hash: u64, text: &str) -> u64 {
    repeat!(at in 0, text.len() => { hash = mix(hash, text.as_bytes()[at] as u64); });
    hash
}

pub(crate) const fn mix(hash: u64, value: u64) -> u64 {
    (hash ^ value).wrapping_mul(0x0100_0000_01B3)
}

pub(crate) const fn same_text(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    if a.len() != b.len() {
        return false;
    }
    repeat!(at in 0, a.len() => {
        if a[at] != b[at] {
            return false;
        }
    });
    true
}
