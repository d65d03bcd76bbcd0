//! An Entity Component System that is generated at compile time.
//!
//! Write plain functions with [`#[system]`](macro@system), order them with [`schedule!`], and list
//! what exists with [`world!`]. The methods of the resulting type are on the trait [`World`].
//!
//! ```
//! use ecs::prelude::*;
//!
//! #[derive(Component)]
//! struct Position(f32);
//! #[derive(Component)]
//! struct Velocity(f32);
//!
//! #[system]
//! fn integrate(#[write] p: &mut Position, #[read] v: &Velocity) {
//!     p.0 += v.0;
//! }
//!
//! schedule! { Tick { stage update { integrate } } }
//! world! { struct Game { components: [Position, Velocity], schedules: [Tick] } }
//!
//! let mut game = Game::default();
//! let ship = game.spawn((Position(1.0), Velocity(2.0)));
//! game.run::<Tick>();
//! assert_eq!(game.get::<Position>(ship).unwrap().0, 3.0);
//! ```
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `std` | yes | the choice of vector width at run time, `SharedWorld` and `CommandSender` |
//! | `parallel` | yes | threads, through rayon |
//! | `serde` | no | checksums, diffs, saves and deltas; serde for `Entity`, `ChildOf` and `Transient` |
//! | `tracing` | no | a span named `system` around each system |

#![no_std]

extern crate alloc;
extern crate self as ecs;
#[cfg(any(feature = "std", test))]
extern crate std;

mod bits;
mod cell;
mod change;
mod entity;
mod error;
mod lock;
#[cfg(feature = "serde")]
mod lockstep;
mod macros;
mod opaque;
#[cfg(feature = "parallel")]
mod pool;
mod query;
mod relation;
#[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only saves read stable names"))]
mod schedule;
#[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only saves read stable names"))]
mod storage;
mod stream;
#[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only saves read stable names"))]
mod system;
mod tuples;
mod world;

#[doc(hidden)]
pub mod __private;
/// How the derives and `#[system]` find this crate through the path that they were imported from.
#[doc(hidden)]
pub use crate as __ecs;

pub use change::{Mut, Stamped, Tracked, Versioned};
pub use ecs_macros::{Bundle, Component, Relation, filter, system};
pub use entity::Entity;
pub use error::Error;
#[cfg(feature = "serde")]
pub use lockstep::{Checksum, Delta, DeltaReader, Difference, LoadError, Persist, Replicate, Save, StatePart};
#[cfg(feature = "serde")]
pub use lockstep::{ordered, unordered};
pub use query::{Added, Changed, Chunks, EntityChunk, Or, Query, QueryData, QueryFilter, QueryIter};
pub use query::{ReadOnlyData, VectorWidth, With, Without};
pub use relation::{AddedEdges, ChildOf, Hierarchy, Incoming, Outgoing, Relation, Relations, RemovedEdges};
pub use schedule::SchedulePlan;
pub use storage::Component;
pub use stream::{Drain, EventReader, EventWriter, Removed};
pub use system::{Commands, Ctx, History, Local, Res, ResMut, SkippedCommand, Spawner};
pub use system::{event_pending, every, resource_changed};
pub use world::{Bundle, ComponentMemory, Group, GroupMut, Hook, Members, MemoryReport, Pinned, Rollback};
#[cfg(feature = "std")]
pub use world::{CommandSender, SharedWorld};
pub use world::{Has, HasEvent, HasExternal, HasGroup, HasRelation, HasResource, HasSector, Runs};
pub use world::{Sector, SectorMut, Snapshot, Transient, World};

/// What most programs need: `use ecs::prelude::*;`
pub mod prelude {
    /// How the macros find this crate in a package that gets it through another.
    #[doc(hidden)]
    pub use crate as __ecs;
    // Keeps the methods in scope beside a type that is itself named `World`.
    pub use crate::World as _;
    pub use crate::{Added, Changed, Incoming, Or, Outgoing, Query, With, Without};
    pub use crate::{AddedEdges, ChildOf, Relation, Relations, RemovedEdges};
    pub use crate::{Bundle, Component, Entity, Hook, Mut, Transient, World};
    pub use crate::{Commands, Ctx, EventReader, EventWriter, History, Local, Removed, Res, ResMut, Spawner};
    pub use crate::{event_pending, every, resource_changed};
    pub use crate::{field, module, schedule, world};
    pub use ecs_macros::{filter, system};
}
