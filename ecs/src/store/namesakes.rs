//! Settles the stable names of entries: those that the world gives, and those that different modules share.

#![forbid(unsafe_code)]

use super::{ComponentEntry, EventInfo, RelationInfo, ResourceInfo};
use crate::base::message::{hash_text, repeat, same_text};
use crate::component::Origin;

/// Which of the names are there more than once, if any is. It uses a hash table, since comparing all
/// pairs would slow the build of a large world.
const fn repeated<const N: usize>(names: &[&str; N]) -> Option<[bool; N]> {
    let (mut firsts, mut next, mut found, mut any) = ([N; N], [N; N], [false; N], false);
    repeat!(at in 0, N => {
        let bucket = (hash_text(0, names[at]) >> 16) as usize % N;
        let mut other = firsts[bucket];
        (next[at], firsts[bucket]) = (other, at);
        while other < N && !names[at].is_empty() {
            if same_text(names[other], names[at]) {
                (found[at], found[other], any) = (true, true, true);
                break;
            }
            other = next[other];
        }
    });
    if any { Some(found) } else { None }
}

macro_rules! qualify {
    ($($info:ident $(.$field:ident)?),*) => {$(
        impl $info {
            /// This entry of a generic module, with the names that its arguments give it.
            #[must_use]
            pub const fn of_instance(mut self, name: &'static str, origin: Origin) -> Self {
                let entry = &mut self$(.$field)?;
                (entry.name, entry.stable_name, entry.origin) = (name, origin.name, origin);
                self
            }

            /// Gives the entry with this id a stable name, as if the world itself listed it.
            #[must_use]
            pub const fn rename<const N: usize>(mut list: [Self; N], id: usize, name: &'static str) -> [Self; N] {
                (list[id]$(.$field)?.stable_name, list[id]$(.$field)?.origin) = (name, Origin::WORLD);
                list
            }

            /// Where names are equal, puts the name of its module before each, and if that is not enough, the path.
            #[must_use]
            pub const fn qualify<const N: usize>(mut list: [Self; N]) -> [Self; N] {
                repeat!(round in 0, if cfg!(feature = "serde") { 2 } else { 0 } => {
                    let mut names = [""; N];
                    repeat!(at in 0, N => { names[at] = list[at]$(.$field)?.stable_name; });
                    let Some(repeated) = repeated(&names) else { break };
                    repeat!(at in 0, N => {
                        let origin = list[at]$(.$field)?.origin;
                        if repeated[at] && !origin.path.is_empty() {
                            list[at]$(.$field)?.stable_name = if round == 0 { origin.qualified() } else { origin.path };
                        }
                    });
                });
                list
            }
        }
    )*};
}
qualify!(ComponentEntry.info, ResourceInfo, EventInfo, RelationInfo);
