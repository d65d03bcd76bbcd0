//! Sets of components that are spawned or inserted together.

#![allow(unsafe_code)]

use super::{Access, Catalog, Declared, Has, Kind, Observers, Use, Watcher};
use crate::base::blocks::LARGE;
use crate::base::message::{Message, repeat};
use crate::base::tuples::for_tuples;
use crate::component::{Component, Formed, Formless, Place, Several, Single};
use crate::entity::Allocator;

/// The most components in one bundle.
pub(super) const MAX_BUNDLE: usize = 64;

/// Components that world `W` lists: one component, a tuple of up to 12 bundles, an `Option` of a bundle, or a struct
/// with [`#[derive(Bundle)]`](macro@crate::Bundle). One that has a component twice does not build.
///
/// # Safety
/// Use the derive. `put` gives the sink exactly the components of `IDS`, in that order, and runs no
/// other code, which might panic. Only if `IDS` has an optional part may it skip some, or drop a value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a bundle",
    note = "put `#[derive(Component)]` or `#[derive(Bundle)]` on it; a tuple has at most 12 members, and may nest"
)]
pub unsafe trait Bundle<W>: Send + 'static {
    #[doc(hidden)]
    const IDS: Access;

    #[doc(hidden)]
    fn put(self, sink: &mut impl Sink<W>);
}

/// Takes the components of a bundle.
pub trait Sink<W> {
    /// Takes the next one.
    fn put<T: Component>(&mut self, value: T)
    where
        W: Has<T>;

    /// Passes over the next `count`.
    fn skip(&mut self, _count: usize) {}
}

/// What makes a type a [`Bundle`].
///
/// # Safety
/// As for [`Bundle`].
pub unsafe trait Parts<W, Form>: Send + 'static {
    /// The components.
    const IDS: Access;

    /// Gives them to the sink.
    fn put_parts(self, sink: &mut impl Sink<W>);
}

// SAFETY: it is its `Parts`, which promise all that a bundle must.
unsafe impl<W, B: Formed + Parts<W, <B as Formed>::Form>> Bundle<W> for B {
    const IDS: Access = <B as Parts<W, <B as Formed>::Form>>::IDS;

    #[inline(always)]
    fn put(self, sink: &mut impl Sink<W>) {
        self.put_parts(sink);
    }
}

// SAFETY: it puts nothing, and runs no `Drop`.
unsafe impl<W, T: Send + 'static> Parts<W, Formless> for T {
    const IDS: Access = Access::NONE;

    fn put_parts(self, _: &mut impl Sink<W>) {
        core::mem::forget(self);
    }
}

// SAFETY: it puts itself.
unsafe impl<W: Has<T>, T: Component> Parts<W, Single> for T {
    const IDS: Access = Access::One(Kind::Write, W::ID);

    #[inline(always)]
    fn put_parts(self, sink: &mut impl Sink<W>) {
        sink.put(self);
    }
}

#[diagnostic::do_not_recommend]
impl<B> Formed for Option<B> {
    type Form = Several;
}

// SAFETY: `IDS` says that it may skip its components.
unsafe impl<W, B: Bundle<W>> Parts<W, Several> for Option<B> {
    const IDS: Access = Access::Optional(&[B::IDS]);

    #[inline(always)]
    fn put_parts(self, sink: &mut impl Sink<W>) {
        match self {
            Some(bundle) => bundle.put(sink),
            None => sink.skip(const { B::IDS.len() }),
        }
    }
}

impl Access {
    /// What a bundle has in its `IDS` for an ignored field. A drop might panic, as only an optional part allows.
    #[must_use]
    pub const fn ignored<T>() -> Self {
        if core::mem::needs_drop::<T>() { Self::Optional(&[]) } else { Self::NONE }
    }

    const fn has_optional_part(&self) -> bool {
        let Self::All(parts) = *self else { return !matches!(self, Self::One(..)) };
        let mut any = false;
        repeat!(at in 0, parts.len() => { any |= parts[at].has_optional_part(); });
        any
    }
}

macro_rules! tuple_bundle {
    ($($T:ident $n:tt)*) => {
        // SAFETY: it puts its members in the order of `IDS`.
        unsafe impl<W, $($T: Bundle<W>),*> Parts<W, Several> for ($($T,)*) {
            const IDS: Access = Access::All(&[$($T::IDS),*]);

            #[inline(always)]
            fn put_parts(self, _sink: &mut impl Sink<W>) {
                $(self.$n.put(_sink);)*
            }
        }
    };
}
tuple_bundle!();
for_tuples!(tuple_bundle);

/// What is known of a bundle at compile time.
pub(crate) struct BundleInfo {
    ids: [usize; MAX_BUNDLE],
    len: usize,
    key: u64,
    /// Whether some member has required components, an `on_add` hook or an observer of its addition.
    pub(crate) has_followers: bool,
    /// Whether the values can be written straight to blocks.
    pub(crate) is_plain: bool,
    /// Whether one of its columns may have thin blocks.
    pub(crate) may_be_thin: bool,
    /// A bit for the position of each component that is [`LARGE`].
    pub(crate) large: u64,
}

impl BundleInfo {
    #[inline(always)]
    pub(crate) const fn of<W: Declared, B: Bundle<W>>() -> &'static Self {
        const { &Self::new(W::CATALOG, W::__OBSERVERS, &B::IDS) }
    }

    const fn new(catalog: &Catalog, observers: &Observers, members: &Access) -> Self {
        assert!(members.len() <= MAX_BUNDLE, "a bundle can have at most 64 components; insert the rest afterwards");
        let mut uses = [Use::BLANK; MAX_BUNDLE];
        let len = members.flatten(&mut uses, 0);
        let is_plain = !members.has_optional_part();
        let mut info =
            Self { ids: [0; MAX_BUNDLE], len, key: 0, has_followers: false, is_plain, may_be_thin: false, large: 0 };
        repeat!(at in 0, len => {
            let component = &catalog.components[uses[at].id];
            repeat!(earlier in 0, at => {
                if uses[earlier].id == uses[at].id
                    && let Some(text) = Message::of(&["this bundle has `", component.name, "` twice; remove one"]).text()
                {
                    panic!("{}", text);
                }
            });
            info.ids[at] = uses[at].id;
            let behaviour = &catalog.behaviours[uses[at].id];
            info.has_followers |= behaviour.has_followers() || Watcher::any(observers.additions, uses[at].id);
            info.may_be_thin |= component.may_be_thin();
            info.large |= ((component.value.size() >= LARGE) as u64) << at;
            info.is_plain &= matches!(component.place, Place::Blocks) && !info.has_followers;
        });
        info.key = Allocator::key(info.ids());
        info
    }

    #[inline(always)]
    pub(crate) const fn ids(&self) -> &[usize] {
        self.ids.split_at(self.len).0
    }

    /// The allocator's kind for entities that are spawned with this bundle.
    #[inline(always)]
    pub(crate) fn kind(&self, allocator: &mut Allocator) -> usize {
        allocator.kind(self.key, self.ids())
    }
}
