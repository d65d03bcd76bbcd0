//! Tells apart the entries of different modules that have one stable name.

#![forbid(unsafe_code)]

use super::{ComponentEntry, EventInfo, RelationInfo, ResourceInfo};
use crate::base::message::{hash_text, repeat, same_text};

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
