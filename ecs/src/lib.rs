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
// Each module that has unsafe code allows it by name, and the others forbid it.
#![deny(unsafe_code)]

extern crate alloc;
extern crate self as ecs;
#[cfg(any(feature = "std", test))]
extern crate std;

// The layers, of which each uses only those before it.
mod base;

mod entity;

#[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only saves read stable names"))]
mod component;

mod change;
mod relation;
mod stream;

mod storage;

#[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only saves read stable names"))]
mod store;

mod query;

#[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only saves read stable names"))]
mod system;

#[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only saves read stable names"))]
mod schedule;

mod state;

mod world;

mod macros;

#[doc(hidden)]
pub mod __private;
/// How the derives and `#[system]` find this crate through the path that they were imported from.
#[doc(hidden)]
pub use crate as __ecs;

pub use base::width::VectorWidth;
pub use change::Mut;
pub use component::{Component, Indexable, Stamped, Tracked, Versioned};
pub use entity::{Entity, Error, ObserverNames};
pub use query::{Added, Changed, Chunks, Copied, EntityChunk, Or, Query, QueryData, QueryFilter, QueryIter};
pub use query::{Disabled, HasQuery, IncludeDisabled, Present, ReadOnlyData, Stateless, With, Without};
pub use relation::{AddedEdges, Incoming, Outgoing, Relation, Relations, RemovedEdges};
pub use schedule::{DespawnOnExit, HasState, NextState};
pub use schedule::{Runs, SchedulePlan};
#[cfg(feature = "serde")]
pub use state::serial::{Checksum, Delta, DeltaReader, Difference, LoadError, Persist, Replicate, Save, StatePart};
#[cfg(feature = "serde")]
pub use state::serial::{ordered, unordered};
pub use state::{Rollback, Snapshot, Transient};
pub use storage::Members;
pub use store::{Bundle, Hook, Res, ResMut, SkippedCommand, SystemError};
pub use store::{Has, HasEvent, HasExternal, HasGroup, HasIndex, HasRelation, HasResource, HasSector};
pub use stream::{Drain, EventReader, EventWriter, Removed};
pub use system::Index;
pub use system::{Commands, Ctx, History, Local, Spawner, event_pending, every, resource_changed};
pub use system::{If, InTurn, Params, RelationsMut, Single};
pub use system::{On, Removing};
pub use world::{ChildOf, ComponentMemory, Group, GroupMut, Hierarchy, MemoryReport, Pinned, Sector, SectorMut, World};
pub use world::{CloneEntities, WorldMut};
#[cfg(feature = "std")]
pub use world::{CommandSender, SharedWorld};

// Rustdoc puts these texts before those in `ecs-macros`, which cannot run an example without this crate.
/// Names a set of components that are spawned or inserted together.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Armor(i32);
/// #[derive(Bundle)] struct Knight { health: Health, armor: Armor }
/// # world! { struct Game { components: [Health, Armor] } } let mut game = Game::default();
/// let knight = game.spawn(Knight { health: Health(10), armor: Armor(2) });
/// assert!(game.has::<Armor>(knight));
/// ```
pub use ecs_macros::Bundle;
/// Declares data that an entity can have.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component, Default)] struct Position(f32);
/// #[derive(Component)] #[component(requires(Position))] struct Velocity(f32);
/// # world! { struct Game { components: [Position, Velocity] } } let mut game = Game::default();
/// let comet = game.spawn(Velocity(3.0));
/// assert!(game.has::<Position>(comet));
/// ```
pub use ecs_macros::Component;
/// Names a set of items that a query yields together.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Armor(i32);
/// #[derive(ecs::QueryData)] struct Unit<'a> { health: &'a mut Health, armor: Option<&'a Armor> }
/// # world! { struct Game { components: [Health, Armor] } } let mut game = Game::default();
/// let knight = game.spawn((Health(10), Armor(2)));
/// game.query_mut::<Unit>().for_each(|unit| unit.health.0 -= 5 - unit.armor.map_or(0, |armor| armor.0));
/// assert_eq!(game.get::<Health>(knight).unwrap().0, 7);
/// ```
pub use ecs_macros::QueryData;
/// Declares a kind of link between entities.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Relation)] #[relation(acyclic)] struct Leads;
/// # world! { struct Game { relations: [Leads] } } let mut game = Game::default();
/// let (captain, sailor) = (game.spawn(()), game.spawn(()));
/// game.relate(captain, sailor, Leads).unwrap();
/// assert!(game.relate(sailor, captain, Leads).is_err());
/// ```
pub use ecs_macros::Relation;
/// Names a set of parameters that systems take together.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32);
/// #[derive(ecs::SystemParam)] struct Army<'a> { units: Query<'a, &'a Health>, size: ResMut<'a, usize> }
/// #[system] fn muster(mut army: Army) { *army.size = army.units.count(); }
/// # schedule! { Tick { stage update { muster } } }
/// # world! { struct Game { components: [Health], resources: [usize], schedules: [Tick] } }
/// # let mut game = Game::default();
/// game.spawn(Health(10));
/// game.run::<Tick>();
/// assert_eq!(*game.resource::<usize>(), 1);
/// ```
pub use ecs_macros::SystemParam;
/// Chooses the entities that a system is called for.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Player;
/// #[system]
/// #[filter(Without<Player>)]
/// fn poison(#[write] health: &mut Health) { health.0 -= 1; }
/// # schedule! { Tick { stage update { poison } } }
/// # world! { struct Game { components: [Health, Player], schedules: [Tick] } } let mut game = Game::default();
/// let units = [game.spawn((Health(10), Player)), game.spawn(Health(10))];
/// game.run::<Tick>();
/// assert_eq!(units.map(|unit| game.get::<Health>(unit).unwrap().0), [10, 9]);
/// ```
pub use ecs_macros::filter;
/// Declares a function that a [`schedule!`] can run. Its parameters say what it reads and writes.
///
/// ```
/// # use ecs::prelude::*; #[derive(Component)] struct Health(i32); #[derive(Component)] struct Armor(i32);
/// #[system]
/// fn batter(#[write] health: &mut Health, #[read] armor: Option<&Armor>) {
///     health.0 -= 3 - armor.map_or(0, |armor| armor.0);
/// }
/// # schedule! { Tick { stage update { batter } } }
/// # world! { struct Game { components: [Health, Armor], schedules: [Tick] } } let mut game = Game::default();
/// let units = [game.spawn(Health(10)), game.spawn((Health(10), Armor(2)))];
/// game.run::<Tick>();
/// assert_eq!(units.map(|unit| game.get::<Health>(unit).unwrap().0), [7, 9]);
/// ```
pub use ecs_macros::system;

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
