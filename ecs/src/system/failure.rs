//! Systems that return a `Result`. Such a system has one more parameter, which queues each error as a command that
//! lists it. So errors come in the order of commands, on any number of threads.

#![forbid(unsafe_code)]

use super::Param;
use crate::store::{CommandBuffer, CommandName, Declared, Store, SystemError};
use alloc::format;
use core::convert::Infallible;
use core::fmt::{Debug, Display};
use core::marker::PhantomData;
use core::ops::Deref;

/// What a system may return. Only one that runs `ONCE` and shares the world can be a condition.
#[diagnostic::on_unimplemented(
    message = "this system cannot return `{Self}`",
    note = "return nothing or `Result<(), E>`, or `bool` from a run condition; pass other values on in an event or a resource"
)]
pub trait Returned<const ONCE: bool, A, E> {
    /// The answer for the executor, or the error to list.
    fn into_result(self) -> Result<A, Failure<E>>;
}

macro_rules! answers {
    ($([$($generics:tt)*] $once:tt $answer:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Returned<$once, $answer, Infallible> for $answer {
            #[inline(always)]
            fn into_result(self) -> Result<Self, Failure<Infallible>> {
                Ok(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<E, $($generics)*> Returned<$once, $answer, E> for Result<$answer, E> {
            #[inline(always)]
            fn into_result(self) -> Result<$answer, Failure<E>> {
                self.map_err(|error| Failure(ByDebug(error)))
            }
        }
    )*};
}
answers!([const ONCE: bool] ONCE (); [] true bool;);

/// An error of a system. Without `Display`, a call of `describe` goes on to that of [`ByDebug`].
pub struct Failure<E>(ByDebug<E>);

impl<E: Display> Failure<E> {
    /// The entry for the list.
    #[cold]
    pub fn describe(&self, system: &'static str) -> SystemError {
        SystemError { system, message: format!("{}", self.0.0), is_of_observer: false }
    }
}

impl<E> Deref for Failure<E> {
    type Target = ByDebug<E>;

    fn deref(&self) -> &ByDebug<E> {
        &self.0
    }
}

/// An error that has no `Display`.
pub struct ByDebug<E>(E);

impl<E> ByDebug<E> {
    /// The entry for the list.
    #[cold]
    pub fn describe(&self, system: &'static str) -> SystemError
    where
        E: Debug,
    {
        SystemError { system, message: format!("{:?}", self.0), is_of_observer: false }
    }
}

/// The parameter that takes a system's errors.
pub struct Failures<'a, W>(&'a mut CommandBuffer, PhantomData<fn(W) -> W>);

impl<W: Declared> Failures<'_, W> {
    /// Queues the error, and gives the answer of a system that failed.
    #[cold]
    pub fn report<A: Default>(self, error: SystemError) -> A {
        // The name shows only if a command fails.
        self.0.push::<W, { CommandName::Spawn as usize }, _>(move |store: &mut Store<W>| {
            let state = store.state_mut();
            state.errors.push(SystemError { is_of_observer: state.reactions.is_applying, ..error });
            Ok(())
        });
        A::default()
    }
}

impl<W: Declared> Param for Failures<'_, W> {
    type Item<'a> = Failures<'a, W>;
    type Held<'w> = &'w mut CommandBuffer;
    type Needs = ();
    type Part = CommandBuffer;
    const SHAREABLE: bool = true;

    #[inline(always)]
    fn item<'a>(buffer: &'a mut Self::Held<'_>) -> Failures<'a, W> {
        Failures(buffer, PhantomData)
    }

    #[inline(always)]
    fn swap_part(buffer: &mut Self::Held<'_>, part: &mut CommandBuffer) {
        core::mem::swap(*buffer, part);
    }

    #[inline(always)]
    fn fork<'a>(_: &'a Self::Held<'_>, part: &'a mut CommandBuffer) -> Self::Held<'a> {
        part
    }

    fn append(total: &mut CommandBuffer, mut part: CommandBuffer) {
        total.append(&mut part);
    }
}
