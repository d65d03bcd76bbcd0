//! Change detection: a column's marks, and all that subscribes to them.

mod follower;
mod guard;
mod index;
mod previous;
mod subscriber;
mod tracker;
mod versions;

pub use follower::Derived;
pub(crate) use follower::{Follower, Followers};
pub use guard::Mut;
pub(crate) use index::IndexTable;
pub use index::{Hashable, Sortable};
pub(crate) use previous::PreviousValues;
pub(crate) use subscriber::ChangeSubscriber;
pub use subscriber::{Role, Watch};
pub(crate) use tracker::Tracker;
pub(crate) use versions::VersionTable;

use crate::base::bits::Bits;
use crate::component::ValueRef;

/// The values of one column as they are now.
pub(crate) trait Values<'a>: Copy {
    fn present(self) -> &'a Bits;

    fn get(self, index: usize) -> Option<ValueRef<'a>>;

    /// The values at those of the indices that have one.
    fn at(self, indices: impl Iterator<Item = usize>) -> impl Iterator<Item = (usize, ValueRef<'a>)> {
        indices.filter_map(move |index| Some((index, self.get(index)?)))
    }
}
