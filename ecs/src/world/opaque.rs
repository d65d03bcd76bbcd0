//! `Debug` for the public types that show nothing but their name, so that a type which holds one can derive it.

#[cfg(feature = "std")]
use super::{CommandSender, SharedWorld};
use super::{Group, GroupMut, Pinned, Sector, SectorMut, WorldMut};
use crate::component::Indexable;
use crate::query::{Chunks, EntityChunk, Query, QueryData, QueryFilter, QueryIter};
use crate::relation::{AddedEdges, Relations, RemovedEdges};
use crate::storage::Members;
use crate::store::Hook;
use crate::stream::{Drain, EventReader, EventWriter, Removed};
use crate::system::{Commands, History, Index, Params, RelationsMut, Spawner};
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
opaque!([T] ['_, T]: RelationsMut);
opaque!([W, P] ['_, W, P]: Params);
opaque!([W] ['_, W]: WorldMut);
opaque!([T: Indexable] ['_, T]: Index);
opaque!([] ['_]: EntityChunk);
opaque!([M: Members] [M]: Pinned);
#[cfg(feature = "std")]
opaque!([W] [W]: CommandSender SharedWorld);
