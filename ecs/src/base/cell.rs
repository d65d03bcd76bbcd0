//! Cells that a running system may write while others share the world, and values of a forgotten type.

#![allow(unsafe_code)]

use super::lock::Turns;
use alloc::boxed::Box;
use core::any::{Any, TypeId};
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::mem::transmute;
use core::ops::{Deref, DerefMut};

/// A part of a world that one system may write while the world is shared. Reading it is safe, because the writer
/// answers for keeping readers away.
#[derive(Default)]
#[repr(transparent)]
pub struct SystemCell<T>(UnsafeCell<T>);

// SAFETY: threads share `&T`, and one of them may have `&mut T` in its turn.
unsafe impl<T: Send + Sync> Sync for SystemCell<T> {}

impl<T> SystemCell<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// # Safety
    /// Nothing else reads or writes the value while the result lives.
    #[inline(always)]
    #[allow(clippy::mut_from_ref)]
    pub(crate) unsafe fn write(&self) -> &mut T {
        // SAFETY: the caller rules out every other access.
        unsafe { &mut *self.0.get() }
    }
}

impl<T> Deref for SystemCell<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: a caller of `write` promises that this is not called meanwhile, and that no earlier result is in use.
        unsafe { &*self.0.get() }
    }
}

impl<T> DerefMut for SystemCell<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }
}

/// A cell in which writers leave a backlog, which the first of its readers works off.
pub(crate) struct BacklogCell<T> {
    cell: SystemCell<T>,
    /// Readers that start on several threads wait here. The work may run the user's `Clone` or `Drop`.
    turn: Turns<()>,
}

impl<T> BacklogCell<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { cell: SystemCell::new(value), turn: Turns::default() }
    }

    /// Keeps all other threads from catching up, for as long as the result lives.
    pub(crate) fn turn(&self) -> impl Sized {
        self.turn.take()
    }

    /// Calls `work` if there is a backlog. `shared` says that other systems are running.
    ///
    /// # Safety
    /// If there is a backlog, all else that uses the value meanwhile calls this first, with `shared`. `work` leaves
    /// no backlog.
    #[inline(always)]
    pub(crate) unsafe fn catch_up(
        &self,
        shared: bool,
        has_backlog: impl FnOnce(&T) -> bool,
        work: impl FnOnce(&mut T),
    ) {
        let _turn = shared.then(|| self.turn());
        if has_backlog(&self.cell) {
            // SAFETY: any other user is waiting for its turn.
            work(unsafe { self.cell.write() });
        }
    }
}

impl<T> Deref for BacklogCell<T> {
    type Target = SystemCell<T>;

    #[inline(always)]
    fn deref(&self) -> &SystemCell<T> {
        &self.cell
    }
}

impl<T> DerefMut for BacklogCell<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut SystemCell<T> {
        &mut self.cell
    }
}

/// Lets a world, which is `Sync`, hold a value that is not.
#[derive(Default)]
pub(crate) struct Unshared<T>(T);

// SAFETY: a shared reference gives nothing unless `T` is `Sync`.
unsafe impl<T> Sync for Unshared<T> {}

impl<T> Unshared<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(value)
    }

    pub(crate) fn get(&self) -> &T
    where
        T: Sync,
    {
        &self.0
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// A trait object that knows the type behind it.
pub trait Erasable: 'static {
    /// The whole object.
    fn as_any(&self) -> &dyn Any;
}

impl Erasable for dyn Any + Send + Sync {
    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// A boxed value of any type. Unlike `dyn Any`, it gets its type back without a call.
pub struct Erased<D: ?Sized = dyn Any + Send + Sync> {
    type_id: TypeId,
    value: Box<D>,
}

impl Erased {
    /// Boxes `value` and forgets its type.
    pub fn new<T: Send + Sync + 'static>(value: T) -> Self {
        Self { type_id: TypeId::of::<T>(), value: Box::new(value) }
    }
}

impl<D: Erasable + ?Sized> Erased<D> {
    pub(crate) fn from_box(value: Box<D>) -> Self {
        assert!(core::ptr::addr_eq(value.as_any(), &*value), "`as_any` gives the whole object");
        Self { type_id: value.as_any().type_id(), value }
    }

    /// # Panics
    /// If the value is no `T`, as for [`Erased::get_mut`].
    #[inline(always)]
    pub(crate) fn get<T: 'static>(&self) -> &T {
        expect_type::<T>(self.type_id);
        // SAFETY: the type was just checked.
        unsafe { self.get_unchecked() }
    }

    /// # Safety
    /// The value is a `T`.
    #[inline(always)]
    pub(crate) unsafe fn get_unchecked<T>(&self) -> &T {
        // SAFETY: a pointer to a trait object points to the value behind it.
        unsafe { &*(&raw const *self.value).cast() }
    }

    #[inline(always)]
    pub(crate) fn get_mut<T: 'static>(&mut self) -> &mut T {
        expect_type::<T>(self.type_id);
        // SAFETY: the type was just checked.
        unsafe { self.get_unchecked_mut() }
    }

    /// # Safety
    /// The value is a `T`.
    #[inline(always)]
    pub(crate) unsafe fn get_unchecked_mut<T>(&mut self) -> &mut T {
        // SAFETY: a pointer to a trait object points to the value behind it.
        unsafe { &mut *(&raw mut *self.value).cast() }
    }
}

impl<D: ?Sized> Deref for Erased<D> {
    type Target = D;

    #[inline(always)]
    fn deref(&self) -> &D {
        &self.value
    }
}

/// A trait object cannot be replaced through this, so its type stays.
impl<D: ?Sized> DerefMut for Erased<D> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut D {
        &mut self.value
    }
}

/// The check behind every cast. Ids are constants that the compiler paired with types, so only a bug here fails it.
#[inline(always)]
pub(crate) fn expect_type<T: 'static>(id: TypeId) {
    assert!(id == const { TypeId::of::<T>() }, "an id was used with another type than its own");
}

/// A type with one lifetime, as an associated type has it.
///
/// # Safety
/// `Of<'long>` is a valid `Of<'short>`.
pub(crate) unsafe trait Family {
    type Of<'w>;
}

/// An `F::Of<'w>` whose lifetime can shrink. The compiler never allows that for an associated type.
pub(crate) struct Covariant<'w, F: Family>(F::Of<'static>, PhantomData<&'w ()>);

impl<'w, F: Family> Covariant<'w, F> {
    #[inline(always)]
    pub(crate) fn new(value: F::Of<'w>) -> Self {
        // SAFETY: only the lifetime changes, and the value is never handed out with the longer one.
        Self(unsafe { transmute::<F::Of<'w>, F::Of<'static>>(value) }, PhantomData)
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> &F::Of<'w> {
        // SAFETY: the value was made for `'w` or longer, and its family lets that shrink.
        unsafe { &*(&raw const self.0).cast() }
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self) -> &mut F::Of<'w> {
        // SAFETY: as in `get`. What is stored lives for `'w`, which can never grow again.
        unsafe { &mut *(&raw mut self.0).cast() }
    }
}
