//! Sets of components that are spawned or inserted together.

#![allow(unsafe_code)]

use super::{Access, Catalog, Declared, Has, Kind, Use};
use crate::base::message::{Message, repeat};
use crate::base::tuples::for_tuples;
use crate::component::{Component, Formed, Formless, Place, Several, Single};
use crate::entity::Allocator;

/// The most components in one bundle.
pub(super) const MAX_BUNDLE: usize = 64;

/// Components that world `W` lists: one component, a tuple of up to 12 bundles, or a struct with
/// [`#[derive(Bundle)]`](macro@crate::Bundle). One that has a component twice does not build.
///
/// # Safety
/// Use the derive. `put` gives the sink exactly the components of `IDS`, in that order, and runs no
/// other code, which might panic.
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
    /// Whether some member has required components or an `on_add` hook.
    pub(crate) has_followers: bool,
    /// Whether the values can be written straight to blocks.
    pub(crate) is_plain: bool,
}

impl BundleInfo {
    #[inline(always)]
    pub(crate) const fn of<W: Declared, B: Bundle<W>>() -> &'static Self {
        const { &Self::new(W::CATALOG, &B::IDS) }
    }

    const fn new(catalog: &Catalog, members: &Access) -> Self {
        assert!(members.len() <= MAX_BUNDLE, "a bundle can have at most 64 components; insert the rest afterwards");
        let mut uses = [Use::BLANK; MAX_BUNDLE];
        let len = members.flatten(&mut uses, 0);
        let mut info = Self { ids: [0; MAX_BUNDLE], len, key: 0, has_followers: false, is_plain: true };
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
            info.has_followers |= !behaviour.required.is_empty() || behaviour.has_add_hook;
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
