//! Tells a component from a bundle of several, so that one trait can take both.

#![forbid(unsafe_code)]

use crate::base::tuples::for_tuples;

/// The form of a bundle. With one candidate for each form, the compiler reports the member that is at fault, and
/// not the whole bundle.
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

/// The form of nothing. It keeps the compiler from guessing [`Single`] for a type that has no form,
/// which would add a second error about listing that type.
pub struct Formless;

macro_rules! tuple_form {
    ($($T:ident $n:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($T),*> Formed for ($($T,)*) {
            type Form = Several;
        }
    };
}
tuple_form!();
for_tuples!(tuple_form);
