//! Walks over every type that a world stores, at compile time.
//!
//! Copying, hashing and saving are visitors. Each is implemented only for the types that it can
//! handle, so a world with a type that it cannot is a compile error where the visitor is used.

#![allow(unsafe_code)]

use super::{Declared, DisabledMark, Has, HasEvent, HasRelation, HasResource, LocalSlot};
use crate::base::tuples::for_tuples;
use crate::component::Component;
use crate::relation::Relation;
use core::marker::PhantomData;

/// The `Local`s that a walk has yet to meet.
pub struct Locals<'a>(core::slice::Iter<'a, Option<LocalSlot>>);

impl Locals<'_> {
    pub(crate) fn none() -> Self {
        Self([].iter())
    }
}

/// Shows a visitor every type of a `W`, with the slots of `locals`. A visitor that ignores those needs none.
pub(crate) fn visit<W: Visit<W, V>, V>(visitor: &mut V, locals: &[Option<LocalSlot>]) {
    W::visit(visitor, &mut Locals(locals.iter()));
}

/// Something that is done for each stored type `T`.
pub trait Visitor<T> {
    /// A listed component.
    fn component(&mut self, _id: usize)
    where
        T: Component,
    {
    }
    /// A listed resource.
    fn resource(&mut self, _id: usize) {}
    /// A listed event.
    fn event(&mut self, _id: usize) {}
    /// The payload of a listed relation.
    fn relation(&mut self, _id: usize)
    where
        T: Relation,
    {
    }
    /// A `Local` of a schedule that is not a view.
    fn local(&mut self, _at: LocalSlot) {}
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
/// It is implemented only where `V` `Lends` the type of every `Ctx` in it, which `Runs` relies on.
pub unsafe trait Visit<W, V> {
    /// Shows each type once, with its id, and takes from `locals` once per `Local`, in order.
    fn visit(visitor: &mut V, locals: &mut Locals<'_>);
}

macro_rules! listed {
    ($($name:ident $has:ident $method:ident($($bound:ident)?))*) => {$(
        /// An entry of one of a world's lists.
        pub struct $name<T>(PhantomData<T>);

        // SAFETY: a listed type has no `Ctx`.
        unsafe impl<W: $has<T>, V: Visitor<T>, T $(: $bound)?> Visit<W, V> for $name<T> {
            #[inline]
            fn visit(visitor: &mut V, _: &mut Locals<'_>) {
                visitor.$method(<W as $has<T>>::ID);
            }
        }
    )*};
}
listed!(
    ListedComponent Has component(Component) ListedResource HasResource resource()
    ListedEvent HasEvent event() ListedRelation HasRelation relation(Relation)
);

// SAFETY: it is no `Ctx`.
unsafe impl<W: Declared, V: Visitor<Self>> Visit<W, V> for DisabledMark {
    #[inline]
    fn visit(visitor: &mut V, _: &mut Locals<'_>) {
        visitor.component(W::CATALOG.disabled());
    }
}

/// What a `Local<T>` asks of a visitor.
pub struct NeedsLocal<T>(PhantomData<T>);

// SAFETY: a `Local` is no `Ctx`.
unsafe impl<W, V: Visitor<T>, T> Visit<W, V> for NeedsLocal<T> {
    #[inline]
    fn visit(visitor: &mut V, locals: &mut Locals<'_>) {
        if let Some(&Some(at)) = locals.0.next() {
            visitor.local(at);
        }
    }
}

/// What a `Ctx<T>` asks of a visitor.
pub struct NeedsContext<T>(PhantomData<T>);

// SAFETY: it asks for `Lends`.
unsafe impl<W, V: Lends<T>, T> Visit<W, V> for NeedsContext<T> {
    #[inline]
    fn visit(_: &mut V, _: &mut Locals<'_>) {}
}

macro_rules! tuple_visit {
    ($($T:ident $n:tt)*) => {
        // SAFETY: it asks what its members do.
        #[allow(unused_variables)]
        unsafe impl<W, V, $($T: Visit<W, V>),*> Visit<W, V> for ($($T,)*) {
            #[inline]
            fn visit(visitor: &mut V, locals: &mut Locals<'_>) {
                $($T::visit(visitor, locals);)*
            }
        }
    };
}
tuple_visit!();
for_tuples!(tuple_visit);
