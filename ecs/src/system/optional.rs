//! Resources that come and go. The world lists an `Option<R>`, which is a resource like any other.

#![forbid(unsafe_code)]

use super::{Param, Repeatable, Shareable, param_like};
use crate::store::{Res, ResMut};
use core::ops::{Deref, DerefMut};

/// `If<Res<R>>` or `If<ResMut<R>>`: the value of a resource that the world lists as `Option<R>`. While that is `None`,
/// the system is skipped. A system that is to run anyway takes `Option<Res<R>>` or `Option<ResMut<R>>`.
///
/// ```
/// # use ecs::prelude::*; struct Storm(u32);
/// #[system] fn flood(storm: ecs::If<Res<Storm>>, mut level: ResMut<u32>) { *level += storm.0; }
/// # schedule! { Tick { stage update { flood } } }
/// world! { struct Game { resources: [Option<Storm>, u32], schedules: [Tick] } }
/// let mut game = Game::default();
/// game.run::<Tick>(); // There is no storm.
/// *game.resource_mut() = Some(Storm(3));
/// game.run::<Tick>();
/// assert_eq!(*game.resource::<u32>(), 3);
/// ```
#[derive(Debug)]
pub struct If<P> {
    inner: P,
}

impl<P> If<P> {
    /// Wraps a parameter, so that a test can call a system directly.
    pub fn new(inner: P) -> Self {
        Self { inner }
    }

    /// The parameter in it.
    pub fn into_inner(self) -> P {
        self.inner
    }
}

impl<P> Deref for If<P> {
    type Target = P;

    #[inline(always)]
    fn deref(&self) -> &P {
        &self.inner
    }
}

impl<P> DerefMut for If<P> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut P {
        &mut self.inner
    }
}

pub(super) const READY: &str = "a system runs only if its parameters are ready";

macro_rules! optional {
    ($($name:ident |$whole:pat_param| $value:expr;)*) => {$(
        impl<R: 'static> Param for Option<$name<'_, R>> {
            type Item<'a> = Option<$name<'a, R>>;
            type Needs = ();
            param_like!($name<'static, Option<R>>, |$whole| $value);
        }

        impl<R: 'static> Param for If<$name<'_, R>> {
            type Item<'a> = If<$name<'a, R>>;
            type Needs = ();
            const SKIPS: bool = true;
            param_like!(Option<$name<'static, R>>, |inner| If { inner: inner.expect(READY) });
        }
    )*};
}

optional! {
    Res |Res { value, changed }| value.as_ref().map(|value| Res { value, changed });
    ResMut |ResMut { value, written, changed }| value.as_mut().map(|value| ResMut { value, written, changed });
}

impl<P: Repeatable> Repeatable for Option<P> {}
impl<P: Shareable> Shareable for Option<P> {}
impl<P: Repeatable> Repeatable for If<P> {}
impl<P: Shareable> Shareable for If<P> {}
