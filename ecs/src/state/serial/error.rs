//! Why a save or a delta is refused.

use super::document::FORMAT;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

/// Why a save was not loaded, or a delta not applied. The world is as it was.
///
/// A section is named by its key, such as `entities` or `component:Position`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadError {
    /// The data has a format version that this release cannot read.
    #[non_exhaustive]
    Version {
        /// That version.
        found: u32,
    },
    /// The data has sections for which this world has no type or `Local`.
    #[non_exhaustive]
    Unknown {
        /// Their keys.
        sections: Vec<String>,
    },
    /// The data is cut short, or does not decode.
    #[non_exhaustive]
    Malformed {
        /// The section that was being read, if any.
        section: Option<String>,
        /// What the format reported.
        cause: String,
    },
    /// The data decodes, but contradicts itself or the world's rules.
    #[non_exhaustive]
    Inconsistent {
        /// The section at fault.
        section: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The program was edited so that some saved state could belong in several places.
    #[non_exhaustive]
    Ambiguous {
        /// What state, and which places.
        cause: String,
    },
    /// The delta is not the next one for this replica.
    #[non_exhaustive]
    OutOfOrder {
        /// The [`number`](crate::Delta::number) that the replica needs.
        expected: u64,
        /// The number of the delta.
        found: u64,
    },
}

impl LoadError {
    pub(super) fn inconsistent(section: &str, cause: impl fmt::Display) -> Self {
        Self::Inconsistent { section: section.into(), cause: cause.to_string() }
    }

    pub(super) fn missing(section: &str) -> Self {
        Self::inconsistent(section, "the section is missing")
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version { found } => {
                write!(f, "the data has format {found}, but this release reads formats 1 to {FORMAT}")
            }
            Self::Unknown { sections } => write!(
                f,
                "this world has no place for `{}`; if it was renamed, give it its old stable name",
                sections.join("`, `")
            ),
            Self::Malformed { section: Some(section), cause } => write!(f, "cannot read `{section}`: {cause}"),
            Self::Malformed { section: None, cause } => write!(f, "cannot read the data: {cause}"),
            Self::Inconsistent { section, cause } => write!(f, "`{section}` is inconsistent: {cause}"),
            Self::Ambiguous { cause } => write!(f, "the save fits this program in several ways: {cause}"),
            Self::OutOfOrder { expected, found } => write!(f, "the replica needs delta {expected}, but got {found}"),
        }
    }
}

impl core::error::Error for LoadError {}

/// Returns an error with this formatted cause unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($cause:tt)*) => {
        if !$condition {
            return Err(alloc::format!($($cause)*));
        }
    };
}
pub(super) use ensure;
