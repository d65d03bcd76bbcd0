//! All the mistakes in one schedule, as the text of one compile error.

#![forbid(unsafe_code)]

use crate::base::message::Message;

/// Room for some 400 mistakes.
pub(super) const FULL: usize = 1 << 16;

const MORE: &str = "\nand more than fit here; `stage name in order { .. }` settles all conflicts of a stage";

/// A line for each mistake, as far as `BYTES` allow.
pub struct Report<const BYTES: usize> {
    bytes: [u8; BYTES],
    len: usize,
}

impl<const BYTES: usize> Report<BYTES> {
    pub(super) const fn new() -> Self {
        Self { bytes: [0; BYTES], len: 0 }
    }

    /// Adds a line, and tells whether it is worth looking for another.
    pub(super) const fn add(&mut self, message: &Message) -> bool {
        let Some(line) = message.text() else { return true };
        let fits = self.len + 1 + line.len() + MORE.len() <= BYTES;
        if fits {
            self.push(if self.len == 0 { "" } else { "\n" });
            self.push(line);
        } else if BYTES > 0 {
            self.push(MORE);
        }
        fits
    }

    const fn push(&mut self, text: &str) {
        self.bytes.split_at_mut(self.len).1.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        self.len += text.len();
    }

    /// The lines.
    #[must_use]
    pub const fn text(&self) -> &str {
        match core::str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }
}
