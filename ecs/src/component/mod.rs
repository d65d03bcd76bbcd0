//! What a component is, and what code that does not know its type can know of it.

mod form;
mod inertia;
mod info;
#[cfg(feature = "serde")]
mod list;
mod origin;
mod split;
mod tracked;
mod value;

pub use form::{Formed, Formless, Several, Single};
pub(crate) use inertia::Inertia;
pub use info::{ComponentInfo, Place};
#[cfg(feature = "serde")]
pub(crate) use list::ValueList;
pub use origin::Origin;
pub(crate) use split::Staging;
pub use split::{Split, Stage, Staged};
pub(crate) use split::{lend, load, refuse_split, split_name, store};
pub use tracked::{Field, FieldAt, Indexable, Stamped, Tracked, Versioned};
pub(crate) use value::{OwnedValue, ValueRef, ValueType};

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

    /// Present if each field has an array of its own.
    #[doc(hidden)]
    const __SPLIT: Option<Split<Self>> = None;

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
    pub(crate) const fn has_history(self) -> bool {
        self.versioned || self.stamped
    }

    pub(crate) const fn compares(self, part: usize) -> bool {
        self.compare || part > 0
    }
}
