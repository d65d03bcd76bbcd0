//! The constant description of all that a world lists.

use super::{Bundle, Core, Has, Hook, Origin};
use crate::cell::Erased;
use crate::relation::{Edges, Side};
use crate::schedule::{Message, repeat};
use crate::storage::{ComponentInfo, HookFn, Place, ReplaceHookFn, Required, Site, Storable};
use crate::stream::{AnyStream, Stream};
use crate::{Component, Entity, Relation};
use alloc::boxed::Box;
use core::alloc::Layout;
use core::mem::transmute;

/// Ids are positions in these lists.
pub struct Catalog {
    /// The name of the world's type.
    pub name: &'static str,
    /// The listed components, and then the `Outgoing` and `Incoming` marker of each relation.
    pub components: &'static [ComponentInfo],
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

impl Catalog {
    /// The catalog of a stand-in world, which nothing reads.
    pub const EMPTY: &Self =
        &Self { name: "", components: &[], resources: &[], events: &[], relations: &[], groups: &[], sectors: &[] };

    /// How many things systems can conflict over, the entity allocator included.
    #[must_use]
    pub const fn data(&self) -> usize {
        self.components.len() + self.resources.len() + self.events.len() + self.relations.len() + 1
    }

    /// How many words it takes to have a bit for each column.
    pub(crate) const fn stride(&self) -> usize {
        self.components.len().div_ceil(64)
    }

    pub(crate) const fn site(&self, id: usize) -> Site {
        let place = self.components[id].place;
        let members = match place {
            Place::Blocks => &[],
            Place::Group(id) => self.groups[id as usize].columns,
            Place::Sector { id, .. } => self.sectors[id as usize].columns,
        };
        Site { id, place, members, components: self.components }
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
    const REQUIRED: &'static [Requirement<W>];
}

/// A required component in a `W`.
#[repr(transparent)]
pub struct Requirement<W>(Required, core::marker::PhantomData<fn(W) -> W>);

impl<W> Requirement<W> {
    /// Requires `T`.
    #[must_use]
    pub const fn of<T: Component + Default + Bundle<W>>() -> Self
    where
        W: Has<T>,
    {
        let insert_default: unsafe fn(&mut Core, Entity) = |core, entity| {
            // SAFETY: this ends up in the catalog of a `W` only, and is called for living entities.
            _ = unsafe { core.insert::<W, T>(entity, T::default()) };
        };
        Self(Required { id: W::ID, insert_default }, core::marker::PhantomData)
    }
}

/// The options of an entry of `components: [..]`, for component `T` of world `W`.
pub struct ComponentOptions<W, T> {
    /// How the list spells it.
    pub name: &'static str,
    /// `#[name(..)]`
    pub stable_name: &'static str,
    /// Where that comes from.
    pub origin: Origin,
    /// `#[limit(..)]`
    pub limit: usize,
    /// `#[on_add(..)]`
    pub on_add: Option<fn(Hook<'_, W>, Entity, &T)>,
    /// `#[on_replace(..)]`
    #[allow(clippy::type_complexity)]
    pub on_replace: Option<fn(Hook<'_, W>, Entity, &T, &T)>,
    /// `#[on_remove(..)]`
    pub on_remove: Option<fn(Hook<'_, W>, Entity, &T)>,
}

impl ComponentInfo {
    /// Describes a listed component. The result belongs in the catalog of `W` alone.
    #[must_use]
    pub const fn listed<W: 'static, T: Listable<W>>(options: ComponentOptions<W, T>) -> Self {
        // SAFETY: `Hook` is a transparent wrapper of a pointer to the core, thin references pass
        // like raw pointers, and `Requirement` is a transparent wrapper of `Required`.
        unsafe {
            Self {
                stable_name: options.stable_name,
                origin: options.origin,
                removal_limit: options.limit,
                required: core::slice::from_raw_parts(T::REQUIRED.as_ptr().cast(), T::REQUIRED.len()),
                on_add: transmute::<Option<fn(Hook<'_, W>, Entity, &T)>, Option<HookFn>>(options.on_add),
                on_replace: transmute::<Option<fn(Hook<'_, W>, Entity, &T, &T)>, Option<ReplaceHookFn>>(
                    options.on_replace,
                ),
                on_remove: transmute::<Option<fn(Hook<'_, W>, Entity, &T)>, Option<HookFn>>(options.on_remove),
                ..Self::new::<T>(options.name, Core::evict::<T>)
            }
        }
    }
}

/// A listed resource.
#[derive(Clone, Copy)]
pub struct ResourceInfo {
    pub(crate) name: &'static str,
    pub(crate) stable_name: &'static str,
    pub(crate) origin: Origin,
    make: fn(),
    erase: unsafe fn(fn()) -> Erased,
}

impl ResourceInfo {
    /// Describes a resource that `make` gives its first value.
    #[must_use]
    pub const fn listed<R: Storable>(
        name: &'static str,
        stable_name: &'static str,
        origin: Origin,
        make: fn() -> R,
    ) -> Self {
        // SAFETY: the pointer is only called after `erase` has given it its type back.
        unsafe {
            let erase: unsafe fn(fn()) -> Erased = |make| Erased::new(transmute::<fn(), fn() -> R>(make)());
            Self { name, stable_name, origin, make: transmute::<fn() -> R, fn()>(make), erase }
        }
    }

    pub(crate) fn initial(&self) -> Erased {
        // SAFETY: `listed` paired the two.
        unsafe { (self.erase)(self.make) }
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
    pub(crate) new: fn(usize) -> Box<dyn AnyStream>,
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
        Self { name, stable_name, origin, limit, external, new: Stream::<E>::boxed }
    }
}

/// The value in the column of a relation's marker.
#[derive(Clone)]
pub(crate) struct Marker;

impl Component for Marker {}

impl super::Formed for Marker {
    type Form = super::Single;
}

/// A listed relation.
#[derive(Clone, Copy)]
pub struct RelationInfo {
    pub(crate) name: &'static str,
    pub(crate) stable_name: &'static str,
    pub(crate) origin: Origin,
    pub(crate) new: fn() -> Erased,
    pub(crate) shrink_to_fit: unsafe fn(&mut Erased),
    pub(crate) bytes: unsafe fn(&Erased) -> usize,
    /// The columns of `Outgoing` and `Incoming`.
    pub markers: [ComponentInfo; 2],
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
        let marker = ComponentInfo {
            marks_edges: true,
            removal_limit: limit,
            ..ComponentInfo::new::<Marker>("", Core::evict_edges::<R>)
        };
        Self {
            name: names[0],
            stable_name,
            origin,
            new: || Erased::new(Edges::<R>::default()),
            // SAFETY: callers pass what `new` made, while no system runs.
            shrink_to_fit: |edges| unsafe { edges.cell::<Edges<R>>().write().shrink_to_fit() },
            // SAFETY: as above.
            bytes: |edges| unsafe { edges.cell::<Edges<R>>().read().bytes() },
            markers: [ComponentInfo { name: names[1], ..marker }, ComponentInfo { name: names[2], ..marker }],
        }
    }
}

/// A group or a sector.
pub struct LayoutInfo {
    /// How the list spells it.
    pub name: &'static str,
    /// The ids of its members.
    pub columns: &'static [usize],
}

impl LayoutInfo {
    /// The layout of a sector's record.
    pub(crate) const fn record(&self, components: &[ComponentInfo]) -> Layout {
        let (mut size, mut align) = (0, 1);
        repeat!(at in 0, self.columns.len() => {
            let member = components[self.columns[at]].layout;
            size += member.size();
            if member.align() > align {
                align = member.align();
            }
        });
        match Layout::from_size_align(size, align) {
            Ok(layout) if layout.pad_to_align().size() <= u32::MAX as usize => layout.pad_to_align(),
            _ => panic!("the record of a sector must be smaller than 4 GiB"),
        }
    }

    /// Members lie by falling alignment, which leaves no gaps between them.
    const fn offset(&self, components: &[ComponentInfo], position: usize) -> usize {
        let (mut offset, align) = (0, components[self.columns[position]].layout.align());
        repeat!(at in 0, self.columns.len() => {
            let other = components[self.columns[at]].layout;
            if other.align() > align || other.align() == align && at < position {
                offset += other.size();
            }
        });
        offset
    }
}

/// The components of a world, each with its place.
pub struct Placed<const N: usize> {
    /// The components.
    pub components: [ComponentInfo; N],
    /// Why the layouts are refused.
    pub error: Message,
}

/// Puts the members of groups and sectors in their places.
#[must_use]
pub const fn place<const N: usize>(
    listed: [ComponentInfo; N],
    groups: &[LayoutInfo],
    sectors: &[LayoutInfo],
) -> Placed<N> {
    let (mut components, mut owners) = (listed, [None; N]);
    repeat!(number in 0, groups.len() + sectors.len() => {
        let is_group = number < groups.len();
        let (kind, id) = if is_group { ("the group `", number) } else { ("the sector `", number - groups.len()) };
        let layout = if is_group { &groups[id] } else { &sectors[id] };
        repeat!(position in 0, layout.columns.len() => {
            let member = layout.columns[position];
            let name = components[member].name;
            let error = match owners[member] {
                _ if components[member].marks_edges => {
                    Message::of(&["`", name, "` is not a component; remove it from ", kind, layout.name, "`"])
                }
                Some((owner, _, _)) if owner == number => Message::of(&[kind, layout.name, "` names `", name, "` twice; remove one"]),
                Some((_, first_kind, first)) => Message::of(&[
                    "`", name, "` is owned by ", first_kind, first, "` and by ", kind, layout.name,
                    "`, but a component has one layout; remove it from one of them",
                ]),
                None => {
                    owners[member] = Some((number, kind, layout.name));
                    components[member].place = if is_group {
                        Place::Group(id as u32)
                    } else {
                        let (offset, stride) = (layout.offset(&listed, position) as u32, layout.record(&listed).size() as u32);
                        Place::Sector { id: id as u32, offset, stride }
                    };
                    continue;
                }
            };
            return Placed { components: listed, error };
        });
    });
    Placed { components, error: Message::NONE }
}
