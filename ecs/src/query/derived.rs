//! What `#[derive(QueryData)]` builds on: a struct is fetched as the tuple of its fields.

#![forbid(unsafe_code)]

use super::QueryData;

/// A struct whose fields are query data. The derive implements this.
pub trait Composed {
    /// The tuple of the fields' types.
    type Fields: QueryData;
    /// The struct that a query yields.
    type Whole<'a>;

    /// Names the members of an item.
    fn assemble<'a>(items: <Self::Fields as QueryData>::Item<'a>) -> Self::Whole<'a>;

    /// Keeps the fields from counting as dead code where only a generated struct's are read.
    fn mention_fields(&self) {}
}

/// An item that fits a field of type `F` in the struct that it was declared in.
#[diagnostic::on_unimplemented(
    message = "a field of type `{F}` cannot hold its item, which is `{Self}`",
    note = "write `Present<T>` and `Copied<T>` in this struct itself, and not in an alias or in a struct within it"
)]
pub trait Fills<F> {
    /// The same value.
    fn fill(self) -> F;
}

#[diagnostic::do_not_recommend]
impl<F> Fills<F> for F {
    #[inline(always)]
    fn fill(self) -> F {
        self
    }
}

/// Whether some query data writes, as a type.
pub struct Writes<const WRITES: bool>;

/// Chooses the read-only form of a derived struct.
pub trait Pick {
    /// The struct itself if it only reads, and otherwise its twin.
    type ReadOnly<Itself, Twin>;
}

impl Pick for Writes<false> {
    type ReadOnly<Itself, Twin> = Itself;
}

impl Pick for Writes<true> {
    type ReadOnly<Itself, Twin> = Twin;
}
