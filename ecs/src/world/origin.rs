//! Tells apart the entries of different modules that have one stable name.

use super::{EventInfo, RelationInfo, ResourceInfo};
use crate::schedule::repeat;
use crate::storage::ComponentInfo;

/// Where an entry is listed. All three are empty if the world itself lists it.
#[derive(Clone, Copy)]
pub struct Origin {
    /// The name of the `module!` trait.
    pub module: &'static str,
    /// The stable name that it gives the entry.
    pub name: &'static str,
    /// The full path of the trait, `::` and that name.
    pub path: &'static str,
}

impl Origin {
    /// That of an entry which no module lists.
    pub const WORLD: Self = Self { module: "", name: "", path: "" };

    /// The full path of the module, if there is one.
    #[cfg(feature = "serde")]
    pub(crate) fn module(self) -> Option<&'static str> {
        self.path.strip_suffix(self.name)?.strip_suffix("::")
    }

    /// A stable name as it was before it was qualified.
    #[cfg(feature = "serde")]
    pub(crate) fn plain(self, stable_name: &'static str) -> &'static str {
        if self.path.is_empty() { stable_name } else { self.name }
    }

    /// `Audio::Timer` for the `Timer` of the module `Audio`.
    const fn qualified(self) -> &'static str {
        self.path.split_at(self.path.len() - self.module.len() - 2 - self.name.len()).1
    }
}

pub(crate) const fn hash(mut hash: u32, text: &str) -> u32 {
    let bytes = text.as_bytes();
    repeat!(at in 0, bytes.len() => { hash = (hash * 131 + bytes[at] as u32) % 16_777_213; });
    hash
}

pub(crate) const fn same(a: &str, b: &str) -> bool {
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

/// Which of the names are there more than once, if any is. It uses a hash table, since comparing all
/// pairs would slow the build of a large world.
const fn repeated<const N: usize>(names: &[&str; N]) -> Option<[bool; N]> {
    let (mut firsts, mut next, mut found, mut any) = ([N; N], [N; N], [false; N], false);
    repeat!(at in 0, N => {
        let bucket = hash(0, names[at]) as usize % N;
        let mut other = firsts[bucket];
        (next[at], firsts[bucket]) = (other, at);
        while other < N && !names[at].is_empty() {
            if same(names[other], names[at]) {
                (found[at], found[other], any) = (true, true, true);
                break;
            }
            other = next[other];
        }
    });
    if any { Some(found) } else { None }
}

macro_rules! qualify {
    ($($info:ty)*) => {$(
        impl $info {
            /// Where names are equal, puts the name of its module before each, and if that is not enough, the path.
            #[must_use]
            pub const fn qualify<const N: usize>(mut list: [Self; N]) -> [Self; N] {
                repeat!(round in 0, if cfg!(feature = "serde") { 2 } else { 0 } => {
                    let mut names = [""; N];
                    repeat!(at in 0, N => { names[at] = list[at].stable_name; });
                    let Some(repeated) = repeated(&names) else { break };
                    repeat!(at in 0, N => {
                        let origin = list[at].origin;
                        if repeated[at] && !origin.path.is_empty() {
                            list[at].stable_name = if round == 0 { origin.qualified() } else { origin.path };
                        }
                    });
                });
                list
            }
        }
    )*};
}
qualify!(ComponentInfo ResourceInfo EventInfo RelationInfo);
