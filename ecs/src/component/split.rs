//! `#[component(split)]`: a block that has one array for each field.
//!
//! A value is cut into pieces. The piece at byte `offset` of all 64 values lies side by side from byte `64 * offset` of
//! the block on. A value is still known by the address that it would have in a plain block, and the functions here
//! are the only ones that follow such an address.

#![allow(unsafe_code)]

use super::Component;
use crate::base::message::{Message, repeat};
use crate::base::only_if;
use crate::base::tuples::for_tuples;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::copy_nonoverlapping;

/// The last piece takes what is left.
const MOST_PIECES: usize = 16;

/// Where the values of a `Copy` type are cut. The pieces always cover every byte, so a wrong list of fields costs only speed.
pub struct Split<T> {
    name: &'static str,
    /// Piece `n` goes from cut `n` to the next. Those that are not needed are empty.
    cuts: [usize; MOST_PIECES + 1],
    of: PhantomData<fn(T) -> T>,
}

impl<T: Copy> Split<T> {
    /// Cuts between fields, which are given as offset, size and alignment, and between the numbers within one.
    #[must_use]
    pub const fn new(name: &'static str, fields: &[(usize, usize, usize)]) -> Self {
        let (mut cuts, mut start) = ([size_of::<T>(); MOST_PIECES + 1], 0);
        repeat!(piece in 0, MOST_PIECES => {
            cuts[piece] = start;
            let mut end = size_of::<T>();
            repeat!(at in 0, fields.len() => {
                let (offset, size, align) = fields[at];
                // What is aligned beyond a word is most often a vector of `f32`.
                let unit = if align > 8 { 4 } else { align };
                let cut = if offset > start {
                    offset
                } else if start < offset + size && size <= unit * MOST_PIECES {
                    start + unit
                } else {
                    offset + size
                };
                if start < cut && cut < end {
                    end = cut;
                }
            });
            start = end;
        });
        Self { name, cuts, of: PhantomData }
    }
}

/// The name of a component, if it is split.
pub(crate) const fn split_name<T: Component>() -> Option<&'static str> {
    match &T::__SPLIT {
        Some(split) => Some(split.name),
        None => None,
    }
}

/// Stops the build of a call that would give out a reference to a stored value of a split component.
pub(crate) const fn refuse_split(name: Option<&str>, instead: &str) {
    if let Some(name) = name
        && let Some(text) =
            Message::of(&["`", name, "` is `#[component(split)]`, so no reference to a stored one exists; ", instead])
                .text()
    {
        panic!("{}", text);
    }
}

/// The offset and length of a piece. A type that is not split is one.
const fn piece<T: Component>(number: usize) -> (usize, usize) {
    match &T::__SPLIT {
        Some(Split { cuts, .. }) => (cuts[number], cuts[number + 1] - cuts[number]),
        None if number == 0 => (0, size_of::<T>()),
        None => (0, 0),
    }
}

/// Calls `copy` with the place of each piece in the block, and its offset and length in the value. It is unrolled,
/// so that the value can live in registers.
#[inline(always)]
fn for_pieces<T: Component>(home: *mut T, index: usize, copy: impl Fn(*mut u8, usize, usize)) {
    let (block, slot) = (home.wrapping_sub(index % 64).cast::<u8>(), index % 64);
    macro_rules! pieces {
        ($($number:literal)*) => {$(
            if const { piece::<T>($number).1 > 0 } {
                let (offset, len) = const { piece::<T>($number) };
                copy(block.wrapping_add(slot * len).wrapping_add(64 * offset), offset, len);
            }
        )*};
    }
    pieces!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}

/// `home.read()`, for the value of an entity index in any layout.
///
/// # Safety
/// As for that, and `home` is the address that the column has for the index.
#[inline(always)]
pub(crate) unsafe fn load<T: Component>(home: *mut T, index: usize) -> T {
    // SAFETY: the value is live, and lies in pieces if its type is split.
    unsafe {
        if const { T::__SPLIT.is_none() } {
            home.read()
        } else {
            only_if!(T::__SPLIT.is_some(), gather::<T>, unsafe fn(_, _))(home, index).assume_init()
        }
    }
}

/// The bytes of a slot, which need not hold a value.
///
/// # Safety
/// `home` is the address for the index in a block, and the caller may read that slot.
#[inline(always)]
unsafe fn gather<T: Component>(home: *mut T, index: usize) -> MaybeUninit<T> {
    let mut value = MaybeUninit::<T>::uninit();
    let bytes = value.as_mut_ptr().cast::<u8>();
    // SAFETY: the pieces are within the block, are those of one slot, and cover all its bytes.
    for_pieces(
        home,
        index,
        #[inline(always)]
        |from, offset, len| unsafe { copy_nonoverlapping(from, bytes.add(offset), len) },
    );
    value
}

/// `home.write(value)`, for the value of an entity index in any layout.
///
/// # Safety
/// As for [`load`].
#[inline(always)]
pub(crate) unsafe fn store<T: Component>(home: *mut T, index: usize, value: T) {
    // SAFETY: the caller may write the value, which lies in pieces if its type is split.
    unsafe {
        if const { T::__SPLIT.is_none() } {
            home.write(value)
        } else {
            only_if!(T::__SPLIT.is_some(), scatter::<T>, unsafe fn(_, _, _))(home, index, &MaybeUninit::new(value))
        }
    }
}

/// # Safety
/// As for [`gather`], and the caller may write the slot.
#[inline(always)]
unsafe fn scatter<T: Component>(home: *mut T, index: usize, value: &MaybeUninit<T>) {
    let bytes = value.as_ptr().cast::<u8>();
    // SAFETY: the pieces are within the block, and no other value has a part in them.
    for_pieces(
        home,
        index,
        #[inline(always)]
        |to, offset, len| unsafe { copy_nonoverlapping(bytes.add(offset), to, len) },
    );
}

/// Lends `look` the value of an entity index, or a copy if it is split.
///
/// # Safety
/// As for [`load`], and nothing writes the value meanwhile.
#[inline(always)]
pub(crate) unsafe fn lend<T: Component, R>(home: *mut T, index: usize, look: impl FnOnce(&T) -> R) -> R {
    // SAFETY: the value is live, and a split type is `Copy`.
    unsafe { if const { T::__SPLIT.is_none() } { look(&*home) } else { look(&load(home, index)) } }
}

/// Room for the values of one item that are not used in place.
pub trait Stage: Default {
    /// Stores those that may have been written. Without `CARRIES`, none may have been carried.
    #[inline(always)]
    fn put_back<const CARRIES: bool>(&self) {}
}

impl Stage for () {}

macro_rules! tuple_stage {
    ($($T:ident $n:tt)*) => {
        impl<$($T: Stage),*> Stage for ($($T,)*) {
            #[inline(always)]
            fn put_back<const CARRIES: bool>(&self) {
                $(self.$n.put_back::<CARRIES>();)*
            }
        }
    };
}
for_tuples!(tuple_stage);

/// A stage whose values go back when this is dropped, also by a panic.
///
/// On the way of a panic the optimizer inlines only the shortest code. A call there would keep all values in memory,
/// and have the loop load those that it does not use. So what cannot be written is left out by constants.
#[derive(Default)]
pub(crate) struct Staging<S: Stage, const CARRIES: bool>(pub(crate) S);

impl<S: Stage, const CARRIES: bool> Drop for Staging<S, CARRIES> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.put_back::<CARRIES>();
    }
}

/// Room in which a loop builds a split value, or a blended loop carries any. It is used within a [`Staging`].
pub struct Staged<T: Component, const WRITES: bool> {
    value: MaybeUninit<T>,
    /// Invariant: whoever set it may write the slot of that index until this is put back.
    home: Option<(*mut T, usize)>,
}

impl<T: Component, const WRITES: bool> Default for Staged<T, WRITES> {
    #[inline(always)]
    fn default() -> Self {
        Self { value: MaybeUninit::uninit(), home: None }
    }
}

impl<T: Component, const WRITES: bool> Staged<T, WRITES> {
    /// Takes the bytes of a slot from a copy of its block. They go to the block itself, whether or not they are a value.
    ///
    /// # Safety
    /// `copy` and `home` are the addresses for the index in the two, and the caller may write the slot until this is
    /// put back.
    #[inline(always)]
    pub(crate) unsafe fn carry(&mut self, copy: *mut T, home: *mut T, index: usize) {
        // SAFETY: the copy is laid out as the block is.
        self.value = unsafe { gather(copy, index) };
        self.home = Some((home, index));
    }

    /// Whether [`Self::carry`] has filled it.
    #[inline(always)]
    pub(crate) fn is_carried(&self) -> bool {
        self.home.is_some()
    }

    /// # Safety
    /// As for [`load`], of a value in a block. This carries that value, or it is new and the type is split. If it
    /// `WRITES`, the caller may write the value until this is put back.
    #[inline(always)]
    pub(crate) unsafe fn fill(&mut self, home: *mut T, index: usize) -> &mut T {
        // SAFETY: the value is live. It is `Copy`, or it goes back before anything else uses the slot.
        unsafe {
            if !self.is_carried() {
                self.home = WRITES.then_some((home, index));
                self.value = gather(home, index);
            }
            self.value.assume_init_mut()
        }
    }
}

impl<T: Component, const WRITES: bool> Stage for Staged<T, WRITES> {
    #[inline(always)]
    fn put_back<const CARRIES: bool>(&self) {
        if const { WRITES && (CARRIES || T::__SPLIT.is_some()) }
            && let Some((home, index)) = self.home
        {
            // SAFETY: the invariant allows the write, and `value` came from that slot.
            unsafe { scatter(home, index, &self.value) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Split;

    #[test]
    fn pieces_cover_every_byte_whatever_the_fields_say() {
        let cuts = |fields| Split::<[u64; 4]>::new("", fields).cuts;
        assert_eq!(cuts(&[(0, 8, 8), (8, 12, 4), (22, 2, 2)])[..9], [0, 8, 12, 16, 20, 22, 24, 32, 32]);
        assert_eq!(cuts(&[(0, 31, 1), (31, 1, 1)])[..4], [0, 31, 32, 32]);
        assert_eq!(cuts(&[(0, 16, 1), (16, 16, 1)])[14..], [14, 15, 32]);
        assert_eq!(cuts(&[(40, 8, 8), (0, 0, 0), (30, 8, 8)])[..3], [0, 30, 32]);
    }
}
