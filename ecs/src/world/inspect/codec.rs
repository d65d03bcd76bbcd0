//! Finds out which traits a type has, where the type is known.

use crate::state::serial::loose::{Encoded, digest};
use alloc::boxed::Box;
use alloc::string::String;
use core::any::Any;
use core::marker::PhantomData;
use serde::{Deserialize, Serialize};

/// What an inspector shows values to.
pub trait Viewer {
    /// Takes one.
    fn view<T: Serialize>(&mut self, value: &T);
}

type Show<V> = Option<fn(&dyn Any, &mut V)>;
type Digest = fn(&dyn Any) -> Option<u64>;
type Parse = Option<fn(Encoded) -> Result<Box<dyn Any>, String>>;
type Make = Option<fn() -> Box<dyn Any>>;

/// What can be done with the values of a type.
pub struct Codec<V: ?Sized> {
    /// With `Serialize`.
    pub show: Show<V>,
    /// Hashes a value as a checksum does. It gives `None` without `Serialize`.
    pub digest: Digest,
    /// With `Deserialize`.
    pub parse: Parse,
    /// With `Default`.
    pub make: Make,
    /// Whether it is `Copy`.
    pub is_copy: bool,
}

impl<V: ?Sized> Codec<V> {
    pub(super) const NONE: Self = Self { show: None, digest: |_| None, parse: None, make: None, is_copy: false };
}

fn typed<T: 'static>(value: &dyn Any) -> &T {
    value.downcast_ref().expect("a codec gets values of its own type")
}

/// Has an inherent constant for each trait of `T`. Those are found before the ones of [`Lacks`].
pub struct Impls<T, V: ?Sized>(PhantomData<(T, V)>);

#[allow(missing_docs, reason = "each is a field of `Codec`")]
impl<T: Serialize + 'static, V: Viewer + ?Sized> Impls<T, V> {
    pub const SHOW: Show<V> = Some(|value, viewer| viewer.view(typed::<T>(value)));
    pub const DIGEST: Digest = |value| digest(typed::<T>(value));
}

#[allow(missing_docs, reason = "it is a field of `Codec`")]
impl<T: Deserialize<'static> + 'static, V: ?Sized> Impls<T, V> {
    pub const PARSE: Parse = Some(Encoded::decode::<T>);
}

#[allow(missing_docs, reason = "it is a field of `Codec`")]
impl<T: Default + 'static, V: ?Sized> Impls<T, V> {
    pub const MAKE: Make = Some(|| Box::new(T::default()));
}

#[allow(missing_docs, reason = "it is a field of `Codec`")]
impl<T: Copy, V: ?Sized> Impls<T, V> {
    pub const IS_COPY: bool = true;
}

/// The answers of [`Impls`] for the traits that a type does not have.
#[allow(missing_docs, reason = "each is a field of `Codec`")]
pub trait Lacks<V: ?Sized> {
    const SHOW: Show<V> = None;
    const DIGEST: Digest = |_| None;
    const PARSE: Parse = None;
    const MAKE: Make = None;
    const IS_COPY: bool = false;
    /// Keeps the import of this trait from being unused for a type that lacks nothing.
    const IS_USED: () = ();
}

impl<T, V: ?Sized> Lacks<V> for Impls<T, V> {}
