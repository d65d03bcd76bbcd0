//! The id of an entity.

use core::fmt;
use core::num::NonZeroU64;

/// The id of an entity: an index, and a generation that tells apart the entities that get the same index in turn.
///
/// It is eight bytes, in an `Option` too. Ids order by index. A stale or forged id is dead. An id
/// from another world is safe to use, but may name an unrelated entity.
///
/// ```
/// # use ecs::prelude::*; world! { struct Game {} } let mut game = Game::default();
/// let old = game.spawn(());
/// game.despawn(old).unwrap();
/// let new = game.spawn(());
/// assert_eq!(new.index(), old.index());
/// assert!(game.contains(new) && !game.contains(old));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity(NonZeroU64);

impl Entity {
    /// An id whose index is never handed out.
    pub(crate) const NOWHERE: Self = Self(NonZeroU64::MAX);

    #[inline(always)]
    pub(crate) const fn new(index: usize, generation: u32) -> Self {
        match NonZeroU64::new(((index as u64) << 32) | generation as u64) {
            Some(bits) => Self(bits),
            // Generation zero marks a retired index, which no living entity has.
            None => Self(NonZeroU64::MAX),
        }
    }

    /// The index. No two living entities share one, so it can key an array outside the world.
    #[inline(always)]
    #[must_use]
    pub const fn index(self) -> u32 {
        (self.0.get() >> 32) as u32
    }

    #[inline(always)]
    pub(crate) const fn slot(self) -> usize {
        self.index() as usize
    }

    #[inline(always)]
    pub(crate) const fn generation(self) -> u32 {
        self.0.get() as u32
    }

    /// The id as a number that is never zero, for a file or a network message.
    #[inline]
    #[must_use]
    pub const fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The inverse of [`to_bits`](Self::to_bits); `None` for zero.
    #[inline]
    #[must_use]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU64::new(bits) {
            Some(bits) => Some(Self(bits)),
            None => None,
        }
    }
}

/// Prints index and generation, as in `12v1`.
impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index(), self.generation())
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Entity({self})")
    }
}
