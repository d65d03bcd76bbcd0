//! A system as constant data.

#![forbid(unsafe_code)]

use super::Entry;
use crate::store::{Access, Declared};

/// A system, for one world type.
#[derive(Clone, Copy)]
pub struct SystemInfo {
    pub(crate) label: Label,
    pub(crate) access: Access,
    pub(crate) entry: Entry,
    pub(crate) decides: bool,
    pub(crate) tiling: Tiling,
}

/// How a system takes part in the runs of a `#[fused]` stage.
#[derive(Clone, Copy)]
pub(crate) enum Tiling {
    /// It does not. This is also what a system in any other stage has.
    NotPerEntity,
    /// It does not, since the rows of a group are not in the order of the tiles.
    ByRows,
    /// It does not, since it asks for pieces far smaller than a tile.
    FineGrain,
    /// It does not, since it keeps its changes when it is skipped, and a run consumes those of all its systems.
    KeepsChanges,
    /// It has a parameter that threads cannot share.
    OneThread,
    AnyThread,
    /// It asks for threads.
    Parallel,
}

impl Tiling {
    pub(crate) const fn has_tiles(self) -> bool {
        matches!(self, Self::OneThread | Self::AnyThread | Self::Parallel)
    }
}

/// What tells a system from others.
#[derive(Clone, Copy)]
pub struct Label {
    /// The key of its state in a save.
    pub name: &'static str,
    /// The path of the module that defines it, which tells it from a namesake.
    pub module: &'static str,
    /// A hash of the place of its definition. Mentions with one key are one step.
    pub key: u64,
    /// The names of its parameters, in the shape of its access. See `Access::slot_names`.
    pub parameters: &'static str,
    /// Whether it has a generic parameter that shows in none of its accesses, so that only the
    /// spelling of the arguments tells its instances apart.
    pub opaque_generics: bool,
}

/// What a run-once system tells the executor.
pub trait Outcome {
    /// Whether it is a condition's answer.
    const DECIDES: bool;
    /// The answer.
    fn passed(self) -> bool;
}

impl Outcome for () {
    const DECIDES: bool = false;

    #[inline(always)]
    fn passed(self) -> bool {
        true
    }
}

impl Outcome for bool {
    const DECIDES: bool = true;

    #[inline(always)]
    fn passed(self) -> bool {
        self
    }
}

/// What an exclusive system may take.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a world",
    note = "a `&mut` parameter without an attribute takes the whole world; for a component, write `#[write] x: &mut {Self}`",
    note = "for a resource, take `ResMut<{Self}>`"
)]
pub trait Whole {}

#[diagnostic::do_not_recommend]
impl<W: Declared> Whole for W {}

/// A world that can be handed to an exclusive system of a `T`, because it is one.
#[diagnostic::on_unimplemented(
    message = "a system takes the world `{T}`, but runs in `{Self}`",
    note = "make its parameter `&mut {Self}`, or `&mut W` with a type parameter `W: World`"
)]
pub trait Is<T>: Declared {
    /// The same reference.
    fn itself(world: &mut Self) -> &mut T;
}

impl<W: Declared> Is<W> for W {
    #[inline(always)]
    fn itself(world: &mut W) -> &mut W {
        world
    }
}

#[cfg(feature = "serde")]
impl SystemInfo {
    /// For each of its slots, the name of the parameter that it belongs to, or nothing if there is none.
    pub(crate) fn slot_names(&self) -> alloc::vec::Vec<&'static str> {
        let mut names = alloc::vec::Vec::new();
        self.access.slot_names(self.label.parameters, &mut names);
        names
    }
}
