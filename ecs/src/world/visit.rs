//! Walks over every type that a world stores, at compile time.
//!
//! Copying, hashing and saving are visitors. Each is implemented only for the types that it can
//! handle, so a world with a type that it cannot is a compile error where the visitor is used.

use super::{Has, HasEvent, HasRelation, HasResource};
use crate::Relation;
use crate::tuples::for_tuples;
use core::marker::PhantomData;

/// Where a `Local` is kept.
#[derive(Clone, Copy)]
pub struct LocalSlot {
    pub(crate) schedule: usize,
    pub(crate) slot: usize,
}

/// The `Local`s that a walk has yet to meet.
pub struct Locals<'a>(pub(crate) core::slice::Iter<'a, Option<LocalSlot>>);

/// Something that is done for each stored type `T`.
///
/// Each method requires that the id or slot holds `T` in the worlds that the visitor works on.
#[allow(clippy::missing_safety_doc)]
pub trait Visitor<T> {
    /// A listed component.
    unsafe fn component(&mut self, _id: usize) {}
    /// A listed resource.
    unsafe fn resource(&mut self, _id: usize) {}
    /// A listed event.
    unsafe fn event(&mut self, _id: usize) {}
    /// The payload of a listed relation.
    unsafe fn relation(&mut self, _id: usize)
    where
        T: Relation,
    {
    }
    /// A `Local` of a schedule that is not a view. Other threads may visit the same world, so a
    /// visitor that reads it must ask for `T: Sync`.
    unsafe fn local(&mut self, _at: LocalSlot) {}
}

/// A visitor that lets a system take a `Ctx<T>`.
#[diagnostic::on_unimplemented(
    message = "a system of this schedule takes `Ctx<{T}>`, but the run is not lent a `{T}`",
    note = "call `run_with::<Schedule>(&mut value)` with a `{T}`; all systems of one schedule share one context type"
)]
pub trait Lends<T> {}

/// The visitor that only checks a schedule's `Ctx` parameters against `C`.
pub struct Lent<C>(PhantomData<C>);

impl<C> Lends<C> for Lent<C> {}
impl<C, T> Visitor<T> for Lent<C> {}

/// Something in a `W` whose stored types `V` can handle.
///
/// # Safety
/// `visit` shows each type once, with its true id, and takes from `locals` once per `Local`, in order.
pub unsafe trait Visit<W, V> {
    /// # Safety
    /// The visitor works on worlds of type `W`, and `locals` is at this value's first `Local`.
    unsafe fn visit(visitor: &mut V, locals: &mut Locals<'_>);
}

macro_rules! listed {
    ($($name:ident $has:ident $method:ident($($bound:ident)?))*) => {$(
        /// An entry of one of a world's lists.
        pub struct $name<T>(PhantomData<T>);

        // SAFETY: the id is that of `T` in `W`.
        unsafe impl<W: $has<T>, V: Visitor<T>, T $(: $bound)?> Visit<W, V> for $name<T> {
            #[inline]
            unsafe fn visit(visitor: &mut V, _: &mut Locals<'_>) {
                // SAFETY: same contract.
                unsafe { visitor.$method(<W as $has<T>>::ID) }
            }
        }
    )*};
}
listed!(
    ListedComponent Has component() ListedResource HasResource resource()
    ListedEvent HasEvent event() ListedRelation HasRelation relation(Relation)
);

/// What a `Local<T>` asks of a visitor.
pub struct NeedsLocal<T>(PhantomData<T>);

// SAFETY: it takes one slot, which holds its `T`.
unsafe impl<W, V: Visitor<T>, T> Visit<W, V> for NeedsLocal<T> {
    #[inline]
    unsafe fn visit(visitor: &mut V, locals: &mut Locals<'_>) {
        if let Some(&Some(at)) = locals.0.next() {
            // SAFETY: same contract.
            unsafe { visitor.local(at) }
        }
    }
}

/// What a `Ctx<T>` asks of a visitor.
pub struct NeedsContext<T>(PhantomData<T>);

// SAFETY: it stores nothing.
unsafe impl<W, V: Lends<T>, T> Visit<W, V> for NeedsContext<T> {
    #[inline]
    unsafe fn visit(_: &mut V, _: &mut Locals<'_>) {}
}

macro_rules! tuple_visit {
    ($($T:ident $n:tt)*) => {
        // SAFETY: it visits its members in order.
        #[allow(unused_variables, unused_unsafe)]
        unsafe impl<W, V, $($T: Visit<W, V>),*> Visit<W, V> for ($($T,)*) {
            #[inline]
            unsafe fn visit(visitor: &mut V, locals: &mut Locals<'_>) {
                // SAFETY: same contract.
                unsafe { $($T::visit(visitor, locals);)* }
            }
        }
    };
}
tuple_visit!();
for_tuples!(tuple_visit);
