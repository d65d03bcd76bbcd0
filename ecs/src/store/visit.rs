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

/// Shows a visitor every type of a `W`, with the slots of `locals`. A visitor that ignores those needs none.
pub(crate) fn visit<W: Visit<W, V>, V>(visitor: &mut V, locals: &[Option<LocalSlot>]) {
    W::TOUR.start(visitor, locals);
}

/// What a visitor is shown of one part of a world. It is a constant, since a generic function in an expansion would share
/// a codegen unit with the user's `Serialize` and `Deserialize`, and have those compiled again when it moves by a line.
pub enum Tour<V> {
    /// Nothing.
    Empty,
    /// An entry of a list, with its id.
    Listed(fn(&mut V, usize), usize),
    /// A `Local`.
    Local(fn(&mut V, LocalSlot)),
    /// Several parts.
    Parts(fn(&mut V, &mut Locals<'_>)),
}

impl<V> Tour<V> {
    #[inline(always)]
    pub(crate) fn start(self, visitor: &mut V, locals: &[Option<LocalSlot>]) {
        self.lead(visitor, &mut Locals(locals.iter()));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn lead(self, visitor: &mut V, locals: &mut Locals<'_>) {
        match self {
            Self::Empty => {}
            Self::Listed(show, id) => show(visitor, id),
            Self::Local(show) => {
                if let Some(&Some(at)) = locals.0.next() {
                    show(visitor, at);
                }
            }
            Self::Parts(show) => show(visitor, locals),
        }
    }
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
    /// Shows each type once, with its id, and takes one slot per `Local`, in order.
    const TOUR: Tour<V>;
}

macro_rules! listed {
    ($($name:ident $has:ident $method:ident($($bound:ident)?))*) => {$(
        /// An entry of one of a world's lists.
        pub struct $name<T>(PhantomData<T>);

        // SAFETY: a listed type has no `Ctx`.
        unsafe impl<W: $has<T>, V: Visitor<T>, T $(: $bound)?> Visit<W, V> for $name<T> {
            const TOUR: Tour<V> = Tour::Listed(V::$method, <W as $has<T>>::ID);
        }
    )*};
}
listed!(
    ListedComponent Has component(Component) ListedResource HasResource resource()
    ListedEvent HasEvent event() ListedRelation HasRelation relation(Relation)
);

// SAFETY: it is no `Ctx`.
unsafe impl<W: Declared, V: Visitor<Self>> Visit<W, V> for DisabledMark {
    const TOUR: Tour<V> = Tour::Listed(V::component, W::CATALOG.disabled());
}

/// What a `Local<T>` asks of a visitor.
pub struct NeedsLocal<T>(PhantomData<T>);

// SAFETY: a `Local` is no `Ctx`.
unsafe impl<W, V: Visitor<T>, T> Visit<W, V> for NeedsLocal<T> {
    const TOUR: Tour<V> = Tour::Local(V::local);
}

/// What a `Ctx<T>` asks of a visitor.
pub struct NeedsContext<T>(PhantomData<T>);

// SAFETY: it asks for `Lends`.
unsafe impl<W, V: Lends<T>, T> Visit<W, V> for NeedsContext<T> {
    const TOUR: Tour<V> = Tour::Empty;
}

macro_rules! tuple_visit {
    ($($T:ident $n:tt)*) => {
        // SAFETY: it asks what its members do.
        #[allow(unused_variables)]
        unsafe impl<W, V, $($T: Visit<W, V>),*> Visit<W, V> for ($($T,)*) {
            const TOUR: Tour<V> = {
                #[inline]
                #[allow(clippy::extra_unused_type_parameters)]
                fn each<W, V, $($T: Visit<W, V>),*>(visitor: &mut V, locals: &mut Locals<'_>) {
                    $($T::TOUR.lead(visitor, locals);)*
                }
                if true $(&& matches!($T::TOUR, Tour::Empty))* { Tour::Empty } else { Tour::Parts(each::<W, V, $($T),*>) }
            };
        }
    };
}
tuple_visit!();
for_tuples!(tuple_visit);
