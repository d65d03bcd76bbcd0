//! The ends of streams, and the edges of a relation, as parameters.

#![forbid(unsafe_code)]

use super::param::copied_param;
use super::{Param, Repeatable, Shareable};
use crate::component::Component;
use crate::relation::{AddedEdges, Relation, Relations, RemovedEdges};
use crate::stream::{EventReader, EventWriter, Removed};
use alloc::vec::Vec;
use core::marker::PhantomData;

macro_rules! readers {
    ($($name:ident<T: $bound:tt>($($rest:expr)?))*) => {$(
        impl<T: $bound> Param for $name<'_, T> {
            type Item<'a> = $name<'a, T>;
            type Held<'w> = $name<'w, T>;
            type Needs = ();
            type Part = ();

            #[inline]
            fn item<'a>(held: &'a mut Self::Held<'_>) -> $name<'a, T> {
                $name(held.0.reborrow(), $($rest)?)
            }
        }
    )*};
}
readers!(EventReader<T: 'static>() Removed<T: Component>() AddedEdges<T: Relation>(PhantomData) RemovedEdges<T: Relation>());

impl<E: Send + 'static> Param for EventWriter<'_, E> {
    type Item<'a> = EventWriter<'a, E>;
    type Held<'w> = &'w mut Vec<E>;
    type Needs = ();
    type Part = Vec<E>;
    const SHAREABLE: bool = true;

    #[inline(always)]
    fn item<'a>(outbox: &'a mut Self::Held<'_>) -> EventWriter<'a, E> {
        EventWriter::new(outbox)
    }

    #[inline(always)]
    fn swap_part(outbox: &mut Self::Held<'_>, part: &mut Vec<E>) {
        core::mem::swap(*outbox, part);
    }

    #[inline(always)]
    fn fork<'a>(_: &'a Self::Held<'_>, part: &'a mut Vec<E>) -> &'a mut Vec<E> {
        part
    }

    fn append(total: &mut Vec<E>, mut part: Vec<E>) {
        total.append(&mut part);
    }
}

impl<E> Repeatable for EventWriter<'_, E> {}
impl<E> Shareable for EventWriter<'_, E> {}

copied_param!(Relations<T: Relation>, looks_up: false);
