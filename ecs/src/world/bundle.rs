//! Sets of components that are spawned or inserted together.

use super::{Catalog, Declared, Has};
use crate::Component;
use crate::entity::Allocator;
use crate::schedule::{Message, repeat};
use crate::storage::Place;
use crate::system::{Access, Kind, Use};
use crate::tuples::for_tuples;

/// The most components in one bundle.
const MAX_BUNDLE: usize = 64;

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

/// Which [`Parts`] a bundle has. With one candidate for each form, the compiler reports the member
/// that is at fault, and not the whole bundle.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a bundle",
    note = "put `#[derive(Component)]` or `#[derive(Bundle)]` on it; a tuple has at most 12 members, and may nest"
)]
pub trait Formed {
    /// [`Single`] or [`Several`].
    type Form;
}

/// The form of a component.
pub struct Single;

/// The form of a tuple or a derived bundle.
pub struct Several;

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

// SAFETY: `Parts` has the same contract.
unsafe impl<W, B: Formed + Parts<W, <B as Formed>::Form>> Bundle<W> for B {
    const IDS: Access = <B as Parts<W, <B as Formed>::Form>>::IDS;

    #[inline(always)]
    fn put(self, sink: &mut impl Sink<W>) {
        self.put_parts(sink);
    }
}

/// The form of nothing. It keeps the compiler from guessing [`Single`] for a type that has no form,
/// which would add a second error about listing that type.
pub struct Formless;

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
        #[diagnostic::do_not_recommend]
        impl<$($T),*> Formed for ($($T,)*) {
            type Form = Several;
        }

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
            info.has_followers |= !component.required.is_empty() || component.on_add.is_some();
            info.is_plain &= matches!(component.place, Place::Blocks) && !info.has_followers;
        });
        info.key = Allocator::key(info.ids());
        info
    }

    #[inline(always)]
    pub(crate) const fn ids(&self) -> &[usize] {
        self.ids.split_at(self.len).0
    }

    /// The allocator's kind for entities that are spawned with `B`.
    #[inline(always)]
    pub(crate) fn kind<W: Declared, B: Bundle<W>>(allocator: &mut Allocator) -> usize {
        let info = Self::of::<W, B>();
        allocator.kind(info.key, info.ids())
    }
}

/// The memory of one block in each column of a plain bundle, in the bundle's order.
pub(super) struct Starts([*mut u8; MAX_BUNDLE]);

impl Starts {
    #[inline(always)]
    pub(super) fn of<W: Declared, B: Bundle<W>>(mut start_of: impl FnMut(usize) -> *mut u8) -> Self {
        let mut starts = [core::ptr::null_mut(); MAX_BUNDLE];
        for (start, &id) in starts.iter_mut().zip(BundleInfo::of::<W, B>().ids()) {
            *start = start_of(id);
        }
        Self(starts)
    }

    /// # Safety
    /// These are the starts of `B`, and the slot is free in each.
    #[inline(always)]
    pub(super) unsafe fn write<W, B: Bundle<W>>(&self, slot: usize, bundle: B) {
        struct Writer<'a> {
            starts: &'a Starts,
            slot: usize,
            position: usize,
        }
        impl<W> Sink<W> for Writer<'_> {
            #[inline(always)]
            fn put<T: Component>(&mut self, value: T) {
                // SAFETY: the contract of `write`.
                unsafe { self.starts.0[self.position].cast::<T>().add(self.slot).write(value) };
                self.position += 1;
            }
        }
        bundle.put(&mut Writer { starts: self, slot, position: 0 });
    }
}
