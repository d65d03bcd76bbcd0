//! Whether the values of a type can change without a write.

#![forbid(unsafe_code)]

/// Why a value stays as it is until it is written, if it does. Only then may a copy or a checksum pass it by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Inertia {
    /// It may hold a cell.
    Unknown,
    /// It holds no cell. It may still refer to one, which shows in a checksum and not in a copy.
    Copy,
    /// Its entry says `#[inert]`.
    Promised,
}

impl Inertia {
    pub(crate) const fn new(is_copy: bool, is_promised: bool) -> Self {
        match (is_promised, is_copy) {
            (true, _) => Self::Promised,
            (false, true) => Self::Copy,
            (false, false) => Self::Unknown,
        }
    }

    pub(crate) fn is_inert(self) -> bool {
        self != Self::Unknown
    }
}
