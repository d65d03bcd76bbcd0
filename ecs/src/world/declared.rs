//! The traits through which `world!` gives each listed type a constant id.

use super::{Catalog, Store};
use crate::schedule::Plan;
use crate::{Incoming, Outgoing};

/// A type that `world!` declared.
///
/// # Safety
/// The functions return the type's only field, and the constants are its own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a world",
    note = "`world!` declares a world; if `{Self}` is a type parameter, add the bound `{Self}: World`"
)]
pub unsafe trait Declared: Sized + Send + Sync + 'static {
    #[doc(hidden)]
    const CATALOG: &'static Catalog;
    #[doc(hidden)]
    const PLANS: &'static [&'static Plan];

    #[doc(hidden)]
    fn __store(world: &Self) -> &Store<Self>;
    #[doc(hidden)]
    fn __store_mut(world: &mut Self) -> &mut Store<Self>;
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

/// A world that lists the component `T`. Use it as a bound in code that is generic over the world.
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the component `{T}`",
    label = "needs `{T}`",
    note = "give each component an entry in `components: [..]` of the `world!`, or include a module that lists it",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: Has<{T}>`"
)]
pub unsafe trait Has<T>: Declared {
    #[doc(hidden)]
    const ID: usize;
}

/// A world that lists the resource `R`.
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the resource `{R}`",
    label = "needs `{R}`",
    note = "add `{R}` to `resources: [..]` in its `world!`, or include a module that lists it",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasResource<{R}>`"
)]
pub unsafe trait HasResource<R>: Declared {
    #[doc(hidden)]
    const ID: usize;
}

/// A world that lists the event `E`.
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the event `{E}`",
    label = "needs `{E}`",
    note = "add `{E}` to `events: [..]` in its `world!`, or include a module that lists it",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasEvent<{E}>`"
)]
pub unsafe trait HasEvent<E>: Declared {
    #[doc(hidden)]
    const ID: usize;
}

/// A world that lists `E` as an `#[external]` event.
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not keep `{E}` for `drain`",
    note = "list it as `#[external] {E}` in `events: [..]`",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasExternal<{E}>`"
)]
pub unsafe trait HasExternal<E>: HasEvent<E> {}

/// A world that lists the relation `R`.
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the relation `{R}`",
    label = "needs `{R}`",
    note = "add `{R}` to `relations: [..]` in its `world!`, or include a module that lists it",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasRelation<{R}>`"
)]
pub unsafe trait HasRelation<R>: Has<Outgoing<R>> + Has<Incoming<R>> {
    #[doc(hidden)]
    const ID: usize;
}

/// A world that lists the tuple `M` under `groups`.
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` has no group `{M}`",
    note = "name the members in the order of `groups: [..]`; a group of one is written `(T,)`",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasGroup<{M}>`"
)]
pub unsafe trait HasGroup<M>: Declared {
    #[doc(hidden)]
    const ID: usize;
}

/// A world that lists the tuple `M` under `sectors`.
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` has no sector `{M}`",
    note = "name the members in the order of `sectors: [..]`; a sector of one is written `(T,)`",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: HasSector<{M}>`"
)]
pub unsafe trait HasSector<M>: Declared {
    #[doc(hidden)]
    const ID: usize;
}

/// A world that lists the schedule or view `S`, and can run it with a `C` lent to it.
///
/// # Safety
/// Only `world!` implements this.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the schedule `{S}`",
    note = "add `{S}` to `schedules: [..]` or `views: [..]` in its `world!`",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: Runs<{S}>`"
)]
pub unsafe trait Runs<S, C = ()>: Declared {
    #[doc(hidden)]
    const PLAN: &'static Plan;
}

/// A world that lists the schedule or view `S`, whatever it must be lent.
#[diagnostic::on_unimplemented(
    message = "the world `{Self}` does not list the schedule `{S}`",
    note = "add `{S}` to `schedules: [..]` or `views: [..]` in its `world!`"
)]
pub trait Plans<S>: Declared {
    /// Its plan.
    const PLAN: &'static Plan;
}

/// What a `W` can be lent to run `S`. It lets `run_with::<S>` infer the type.
pub trait Context<W, S> {
    /// Runs the schedule.
    fn run(&mut self, world: &mut W);
}

impl<W: Runs<S, C>, S, C> Context<W, S> for C {
    #[inline(always)]
    fn run(&mut self, world: &mut W) {
        crate::schedule::run::<W, S, C>(world, self);
    }
}
