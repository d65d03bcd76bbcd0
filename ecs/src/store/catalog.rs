//! The constant description of all that a world lists.

#![forbid(unsafe_code)]

use super::hook::AnyHooks;
use super::{Declared, Has, Hooks, Marker, Requirement, WorldState};
use crate::base::cell::Erased;
use crate::base::message::{Message, repeat};
use crate::component::{Component, ComponentInfo, Inertia, Origin, Storable};
use crate::entity::Entity;
use crate::relation::{AnyEdges, Edges, Relation, Side};
use crate::storage::{self, LayoutInfo, Layouts};
use crate::stream::{ErasedStream, Stream};
use alloc::boxed::Box;

/// Ids are positions in these lists.
pub struct Catalog {
    /// The name of the world's type.
    pub name: &'static str,
    /// The listed components, the mark of disabled entities, and then the `Outgoing` and `Incoming` marker of each relation.
    pub components: &'static [ComponentInfo],
    /// What happens when each of those comes or goes.
    pub behaviours: &'static [Behaviour],
    /// The resources.
    pub resources: &'static [ResourceInfo],
    /// The events.
    pub events: &'static [EventInfo],
    /// The relations.
    pub relations: &'static [RelationInfo],
    /// The groups.
    pub groups: &'static [LayoutInfo],
    /// The sectors.
    pub sectors: &'static [LayoutInfo],
}

/// Its trait objects are constants without cells.
impl core::panic::RefUnwindSafe for Catalog {}

impl Catalog {
    /// The catalog of a stand-in world, which nothing reads.
    pub const EMPTY: &Self = &Self {
        name: "",
        components: &[],
        behaviours: &[],
        resources: &[],
        events: &[],
        relations: &[],
        groups: &[],
        sectors: &[],
    };

    /// How many things systems can conflict over, the entity allocator included.
    #[must_use]
    pub const fn data(&self) -> usize {
        self.components.len() + self.resources.len() + self.events.len() + self.relations.len() + 1
    }

    pub(crate) const fn layouts(&self) -> Layouts {
        Layouts { components: self.components, groups: self.groups, sectors: self.sectors }
    }

    /// How many words it takes to have a bit for each column.
    pub(crate) const fn stride(&self) -> usize {
        self.layouts().stride()
    }

    /// The column of a relation's marker for one side.
    #[inline]
    pub(crate) const fn marker(&self, relation: usize, side: Side) -> usize {
        self.components.len() - 2 * (self.relations.len() - relation) + side as usize
    }
}

/// A component whose required components a `W` lists. The derive implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "put `#[derive(Component)]` on `{Self}`"
)]
pub trait Listable<W: 'static>: Component {
    /// What is inserted with it when absent.
    const REQUIRED: &'static [Requirement];
}

/// What happens when a column gets or loses a value, beyond the work of the storage.
#[derive(Clone, Copy)]
pub struct Behaviour {
    /// Removes what a living entity has in the column with this id, if anything.
    pub(super) evict: fn(&mut WorldState, usize, Entity),
    pub(super) required: &'static [Requirement],
    pub(super) hooks: Option<&'static dyn AnyHooks>,
    pub(super) has_add_hook: bool,
}

impl Behaviour {
    const NONE: Self = Self { evict: |_, _, _| (), required: &[], hooks: None, has_add_hook: false };
}

/// An entry of `components: [..]`, or a marker of a relation.
#[derive(Clone, Copy)]
pub struct ComponentEntry {
    pub(super) info: ComponentInfo,
    behaviour: Behaviour,
}

impl ComponentEntry {
    /// The column of the disabled entities. No type is spelled like its name.
    pub const DISABLED: Self = Self {
        info: ComponentInfo::new::<super::DisabledMark>("(disabled)", 0),
        behaviour: Behaviour { evict: WorldState::evict_mark, ..Behaviour::NONE },
    };

    /// Describes a listed component. The result belongs in the catalog of `W` alone.
    #[must_use]
    pub const fn listed<W: Has<T>, T: Listable<W>>(
        name: &'static str,
        stable_name: &'static str,
        origin: Origin,
        limit: usize,
    ) -> Self {
        Self {
            info: ComponentInfo { stable_name, origin, ..ComponentInfo::new::<T>(name, limit) },
            behaviour: Behaviour { evict: WorldState::evict_value::<W, T>, required: T::REQUIRED, ..Behaviour::NONE },
        }
    }

    /// The same, knowing whether its type is `Copy` and whether it is listed as `#[inert]`.
    #[must_use]
    pub const fn with_inertia(mut self, is_copy: bool, is_promised: bool) -> Self {
        self.info.inertia = Inertia::new(is_copy, is_promised);
        self
    }

    /// The same component with hooks.
    #[must_use]
    pub const fn with_hooks<W: Declared, T: Component>(mut self, hooks: &'static Hooks<W, T>) -> Self {
        (self.behaviour.has_add_hook, self.info.has_remove_hook) = (hooks.on_add.is_some(), hooks.on_remove.is_some());
        self.behaviour.hooks = Some(hooks);
        self
    }
}

/// Makes the first value of a resource.
pub(super) trait FirstValue: Sync {
    fn make(&self) -> Erased;
}

/// The function that does so for an `R`.
pub struct First<R>(pub fn() -> R);

impl<R: Storable> FirstValue for First<R> {
    fn make(&self) -> Erased {
        Erased::new(self.0())
    }
}

/// A listed resource.
#[derive(Clone, Copy)]
pub struct ResourceInfo {
    pub(crate) name: &'static str,
    pub(crate) stable_name: &'static str,
    pub(crate) origin: Origin,
    pub(super) first: &'static dyn FirstValue,
    pub(crate) is_state: bool,
}

impl ResourceInfo {
    /// Describes a resource that `first` gives its first value.
    #[must_use]
    pub const fn listed<R: Storable>(
        name: &'static str,
        stable_name: &'static str,
        origin: Origin,
        first: &'static First<R>,
    ) -> Self {
        Self { name, stable_name, origin, first, is_state: false }
    }

    /// The same for an entry of `states`.
    #[must_use]
    pub const fn of_state(self) -> Self {
        Self { is_state: true, ..self }
    }

    /// Gives the resource with this id, which is an `R`, another first value.
    #[must_use]
    pub const fn start_with<R: Storable, const N: usize>(
        mut list: [Self; N],
        id: usize,
        first: &'static First<R>,
    ) -> [Self; N] {
        list[id].first = first;
        list
    }

    /// Stops the build if this is a state, which nothing but its transition may write.
    pub(crate) const fn refuse_state(&self) {
        if self.is_state {
            let message =
                Message::of(&["`", self.name, "` is a state, which only a transition changes; call `set_state`"]);
            panic!("{}", message.text().unwrap());
        }
    }
}

/// `Default`, with advice for a resource that lacks it.
#[diagnostic::on_unimplemented(
    message = "the resource `{Self}` has no first value",
    note = "implement `Default` for it, or list it as `{Self} = expression`"
)]
pub trait DefaultResource {
    /// The default.
    fn initial() -> Self;
}

#[diagnostic::do_not_recommend]
impl<R: Default> DefaultResource for R {
    fn initial() -> Self {
        Self::default()
    }
}

/// A listed event.
#[derive(Clone, Copy)]
pub struct EventInfo {
    pub(crate) name: &'static str,
    pub(crate) stable_name: &'static str,
    pub(crate) origin: Origin,
    pub(crate) limit: usize,
    pub(crate) external: bool,
    pub(super) climb: Option<&'static super::observer::Climb>,
    pub(crate) new: fn(usize) -> ErasedStream,
}

impl EventInfo {
    /// Describes an event.
    #[must_use]
    pub const fn listed<E: Storable>(
        name: &'static str,
        stable_name: &'static str,
        origin: Origin,
        limit: usize,
        external: bool,
    ) -> Self {
        Self { name, stable_name, origin, limit, external, climb: None, new: Stream::<E>::erased }
    }
}

/// A listed relation.
#[derive(Clone, Copy)]
pub struct RelationInfo {
    pub(crate) name: &'static str,
    pub(crate) stable_name: &'static str,
    pub(crate) origin: Origin,
    pub(super) new: fn() -> Erased<dyn AnyEdges>,
    pub(crate) inertia: Inertia,
    /// The columns of `Outgoing` and `Incoming`.
    pub markers: [ComponentEntry; 2],
}

impl RelationInfo {
    /// Describes a relation. `names` are those of the relation and of its two markers.
    #[must_use]
    pub const fn listed<R: Relation>(
        names: [&'static str; 3],
        stable_name: &'static str,
        origin: Origin,
        limit: usize,
    ) -> Self {
        let info =
            ComponentInfo { marks_edges: true, inertia: Inertia::Copy, ..ComponentInfo::new::<Marker>("", limit) };
        let behaviour = Behaviour { evict: WorldState::evict_edges::<R>, ..Behaviour::NONE };
        let mut markers = [ComponentEntry { info, behaviour }; 2];
        (markers[0].info.name, markers[1].info.name) = (names[1], names[2]);
        let new = || Erased::from_box(Box::new(Edges::<R>::default()) as Box<dyn AnyEdges>);
        Self { name: names[0], stable_name, origin, new, inertia: Inertia::Unknown, markers }
    }

    /// As [`ComponentEntry::with_inertia`].
    #[must_use]
    pub const fn with_inertia(self, is_copy: bool, is_promised: bool) -> Self {
        Self { inertia: Inertia::new(is_copy, is_promised), ..self }
    }
}

/// The components of a world, each with its place.
pub struct Placed<const N: usize> {
    /// The components.
    pub components: [ComponentInfo; N],
    /// What happens when each comes or goes.
    pub behaviours: [Behaviour; N],
    /// Why the layouts are refused.
    pub error: Message,
}

impl<const N: usize> Placed<N> {
    /// Puts the members of groups and sectors in their places.
    #[must_use]
    pub const fn new(entries: [ComponentEntry; N], groups: &[LayoutInfo], sectors: &[LayoutInfo]) -> Self {
        let (mut components, mut behaviours) =
            ([const { ComponentInfo::new::<Marker>("", 0) }; N], [Behaviour::NONE; N]);
        repeat!(id in 0, N => { (components[id], behaviours[id]) = (entries[id].info, entries[id].behaviour); });
        match storage::place(components, groups, sectors) {
            Ok(components) => Self { components, behaviours, error: Message::NONE },
            Err(error) => Self { components, behaviours, error },
        }
    }
}
