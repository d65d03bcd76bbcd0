//! Serde's traits, with advice for state that lacks them.

use serde::Serialize;
use serde::de::DeserializeOwned;

#[diagnostic::on_unimplemented(
    message = "the world cannot be hashed or saved, because `{Self}` is not `Serialize`",
    label = "reads every component, resource, event, relation and `Local`",
    note = "derive `serde::Serialize` for `{Self}`, or put the resource, `Local` or field that is no part of the simulation in a `Transient`"
)]
pub trait Writable: Serialize {}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Writable for T {}

#[diagnostic::on_unimplemented(
    message = "the world cannot be loaded, because `{Self}` is not `Deserialize`",
    label = "a save holds every component, resource, event, relation and `Local`",
    note = "derive `serde::Deserialize` for `{Self}`, or put the resource, `Local` or field that is no part of the simulation in a `Transient`"
)]
pub trait Readable: DeserializeOwned {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned> Readable for T {}
