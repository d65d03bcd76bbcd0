//! `Debug` for the public types that show nothing but their name, so that a type which holds one can derive it.

use crate::{AddedEdges, Chunks, Commands, Drain, EntityChunk, EventReader, EventWriter, Group, GroupMut, History};
#[cfg(feature = "std")]
use crate::{CommandSender, SharedWorld};
use crate::{Hook, Members, Pinned, Query, QueryData, QueryFilter, QueryIter, Relations, Removed, RemovedEdges};
use crate::{Sector, SectorMut, Spawner};
use core::fmt;

macro_rules! opaque {
    ($generics:tt $arguments:tt: $($name:ident)*) => { $(opaque!($name $generics $arguments);)* };
    ($name:ident [$($generics:tt)*] [$($arguments:tt)*]) => {
        impl<$($generics)*> fmt::Debug for $name<$($arguments)*> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

opaque!([D: QueryData, F: QueryFilter] ['_, D, F]: Query QueryIter Chunks);
opaque!([T] ['_, T]: Commands Spawner Hook History EventReader EventWriter Removed Drain);
opaque!([T] ['_, T]: Relations AddedEdges RemovedEdges Group GroupMut Sector SectorMut);
opaque!([] ['_]: EntityChunk);
opaque!([M: Members] [M]: Pinned);
#[cfg(feature = "std")]
opaque!([W] [W]: CommandSender SharedWorld);
