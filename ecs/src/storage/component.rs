//! The `Component` trait, and the constant description of a listed component.

use crate::Entity;
use crate::world::{Core, Formed, Origin, Single};
use core::alloc::Layout;

/// `Send + Sync + 'static`, with advice for types that are not.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in a world: it is not `Send + Sync`",
    label = "systems on other threads must be able to use this",
    note = "use `Arc` for `Rc` and `Mutex` or an atomic for `Cell`, or lend the value to systems with `Ctx`"
)]
pub trait Storable: Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync + 'static> Storable for T {}

/// Data that an entity can have. Implement it with [`#[derive(Component)]`](macro@crate::Component).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "a struct or an enum becomes one with `#[derive(Component)]`; for a resource, use `Res` or `ResMut`",
    note = "a tuple or a bundle can only be spawned or inserted; call `remove` or `get` once for each of its components"
)]
pub trait Component: Storable + Formed<Form = Single> + Sized {
    #[doc(hidden)]
    const TRACKING: Tracking =
        Tracking { compare: false, versioned: false, stamped: false, fields: 0, field_names: &[] };

    /// Present if values are compared, as a whole or by field.
    #[doc(hidden)]
    const CLONE: Option<fn(&Self) -> Self> = None;

    /// Whether a part is equal in both values. Part 0 is the whole; tracked fields count from 1.
    #[doc(hidden)]
    fn same_part(&self, _other: &Self, _part: usize) -> bool {
        false
    }
}

/// The options of `#[component(..)]` that concern changes.
#[derive(Clone, Copy)]
pub struct Tracking {
    /// A write that leaves an equal value is no change.
    pub compare: bool,
    /// Changes are counted.
    pub versioned: bool,
    /// The tick of the last change is kept.
    pub stamped: bool,
    /// How many fields are tracked apart.
    pub fields: usize,
    /// Their names, or their positions in a tuple struct. Part `n` is at `n - 1`.
    pub field_names: &'static [&'static str],
}

impl Tracking {
    pub(crate) const fn has_ledger(self) -> bool {
        self.versioned || self.stamped
    }

    pub(crate) const fn compares(self, part: usize) -> bool {
        self.compare || part > 0
    }
}

/// Where the values of a component live.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In blocks of 64, by entity index.
    Blocks,
    /// Packed in this group's rows for its entities, and in blocks for all others.
    Group(u32),
    /// In the records of a sector.
    Sector {
        /// Which sector.
        id: u32,
        /// Bytes from the start of a record.
        offset: u32,
        /// Bytes from one record to the next.
        stride: u32,
    },
}

pub(crate) type HookFn = unsafe fn(*mut Core, Entity, *const u8);
pub(crate) type ReplaceHookFn = unsafe fn(*mut Core, Entity, *const u8, *const u8);

/// A component that another one requires.
#[derive(Clone, Copy)]
pub struct Required {
    pub(crate) id: usize,
    pub(crate) insert_default: unsafe fn(&mut Core, Entity),
}

/// All that code which does not know a component's type needs to know of it.
#[derive(Clone, Copy)]
pub struct ComponentInfo {
    pub(crate) name: &'static str,
    /// The key of its data in a save.
    pub(crate) stable_name: &'static str,
    pub(crate) origin: Origin,
    pub(crate) layout: Layout,
    pub(crate) place: Place,
    pub(crate) tracking: Tracking,
    /// Set for the two markers of a relation, which stand for edges and hold no data.
    pub(crate) marks_edges: bool,
    pub(crate) removal_limit: usize,
    pub(crate) drop: Option<unsafe fn(*mut u8)>,
    /// Clones the first argument into the uninitialized second. Only for compared components.
    pub(crate) clone: unsafe fn(*const u8, *mut u8),
    pub(crate) same: unsafe fn(*const u8, *const u8, usize) -> bool,
    /// Removes the value that an entity has in the column with the given id, and logs or drops it.
    pub(crate) evict: unsafe fn(&mut Core, usize, Entity),
    pub(crate) required: &'static [Required],
    pub(crate) on_add: Option<HookFn>,
    pub(crate) on_replace: Option<ReplaceHookFn>,
    pub(crate) on_remove: Option<HookFn>,
}

impl ComponentInfo {
    pub(crate) const fn new<T: Component>(name: &'static str, evict: unsafe fn(&mut Core, usize, Entity)) -> Self {
        unsafe fn drop<T>(value: *mut u8) {
            // SAFETY: callers pass a live `T` that they never use again.
            unsafe { value.cast::<T>().drop_in_place() }
        }
        unsafe fn clone<T: Component>(from: *const u8, to: *mut u8) {
            let clone = T::CLONE.expect("a compared component can be cloned");
            // SAFETY: callers pass a live `T` and room for another.
            unsafe { to.cast::<T>().write(clone(&*from.cast())) }
        }
        unsafe fn same<T: Component>(a: *const u8, b: *const u8, part: usize) -> bool {
            // SAFETY: callers pass two live values of `T`.
            unsafe { T::same_part(&*a.cast(), &*b.cast(), part) }
        }
        Self {
            name,
            stable_name: name,
            origin: Origin::WORLD,
            layout: Layout::new::<T>(),
            place: Place::Blocks,
            tracking: T::TRACKING,
            marks_edges: false,
            removal_limit: usize::MAX,
            drop: if core::mem::needs_drop::<T>() { Some(drop::<T>) } else { None },
            clone: clone::<T>,
            same: same::<T>,
            evict,
            required: &[],
            on_add: None,
            on_replace: None,
            on_remove: None,
        }
    }
}
