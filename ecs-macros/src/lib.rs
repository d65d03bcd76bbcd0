//! The procedural macros of the `ecs` crate. Use them through `ecs`, which they generate code for.

mod cfg;
mod component;
mod generics;
mod lints;
mod optimization;
mod root;
mod schedule;
mod scope;
mod system;
mod util;
mod world;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Makes a `Send + Sync + 'static` type a component.
///
/// | In `#[component(..)]` | Meaning |
/// |---|---|
/// | `compare` | a write that leaves an equal value is no change; needs `Clone` and `PartialEq` |
/// | `versioned` | keeps a number per entity that rises with each change |
/// | `stamped` | keeps the tick of each entity's last change |
/// | `split` | stores one array per field, which vectorizes better; needs `Copy`, and `Copied` or `copied` in place of `get` |
/// | `requires(A, B)` | inserts `A::default()` and `B::default()` with it, where they are absent; `A = expression` gives another value |
/// | `track`, on a field | lets [`field!`] name the field; needs `Clone`, and `PartialEq` for the field |
#[proc_macro_derive(Component, attributes(component))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    component::derive(&parse_macro_input!(input as DeriveInput)).into()
}

/// Makes a struct whose fields are components or bundles a bundle.
///
/// A field with `#[bundle(ignore)]` may be of any type, and is dropped.
#[proc_macro_derive(Bundle, attributes(bundle))]
pub fn derive_bundle(input: TokenStream) -> TokenStream {
    component::bundle::derive(&parse_macro_input!(input as DeriveInput))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes a struct whose fields are query data, and which has at most one lifetime, query data itself.
///
/// A query yields the struct, or else a generated one with the same field names: where it is only read although it
/// can write, and if a field is a `Present`, a `Copied`, a `&'static` or a type parameter. A chunk is a tuple.
#[proc_macro_derive(QueryData)]
pub fn derive_query_data(input: TokenStream) -> TokenStream {
    component::composed::query_data(&parse_macro_input!(input as DeriveInput))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes a struct whose fields are system parameters, and which has one lifetime, a parameter itself. It is allowed
/// wherever all its fields are.
#[proc_macro_derive(SystemParam)]
pub fn derive_system_param(input: TokenStream) -> TokenStream {
    component::composed::system_param(&parse_macro_input!(input as DeriveInput))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Makes a type the payload of edges between entities. By default any edges are allowed, and they
/// are dropped when either end is despawned.
///
/// | In `#[relation(..)]` | Meaning |
/// |---|---|
/// | `one_target` | a source has one edge; a new one takes the place of the old |
/// | `acyclic` | an edge that would close a cycle is an error |
/// | `despawn_sources` | despawning a target despawns its sources, breadth first, oldest edge first |
#[proc_macro_derive(Relation, attributes(relation))]
pub fn derive_relation(input: TokenStream) -> TokenStream {
    component::relation::derive(&parse_macro_input!(input as DeriveInput)).into()
}

/// The implementation of `ecs::field!`.
#[proc_macro]
pub fn field(input: TokenStream) -> TokenStream {
    component::field::expand(input.into()).into()
}

/// Makes a function a system. It stays an ordinary function, and gains a type of the same name,
/// which a module or another type beside it therefore cannot have.
///
/// | Parameter | The system runs |
/// |---|---|
/// | `#[read] &T`, `#[write] &mut T`, `#[write] Mut<T>`, an `Option` of one, or `Entity` | once per matching entity |
/// | `#[edge] &R` or `&mut R`, with the above for the source and `#[target] &T` or `Entity` | once per edge |
/// | only `Res`, `ResMut`, `Local`, `Query`, `Commands`, `Spawner`, `Ctx`, `Relations`, `History`, readers and writers | once |
/// | `&mut TheWorld`, alone or with a `Params` | once, with the whole world |
///
/// It returns nothing or a `Result<(), E>`, or as a condition `bool` or a `Result<bool, E>`.
///
/// A type parameter named `W` is filled in with the world that runs the system, unless the schedule
/// gives it an argument.
///
/// | In `#[system(..)]` | Meaning |
/// |---|---|
/// | `parallel` | splits the entities over threads, in blocks of 64 |
/// | `parallel(grain = n)` | the same in pieces of `n` entities, for slow bodies |
/// | `name = ".."` | the key of its state in a save, instead of the function's name |
#[proc_macro_attribute]
pub fn system(options: TokenStream, item: TokenStream) -> TokenStream {
    system::system(options.into(), item.into()).into()
}

/// Keeps a per-entity system to the entities that pass all of the listed filters.
///
/// It stands above or below `#[system]`, or on a parameter. Bare `Changed` or `Added` means that
/// parameter's component, or else the system's one `#[read]` component.
#[proc_macro_attribute]
pub fn filter(filters: TokenStream, item: TokenStream) -> TokenStream {
    system::filter(&filters.into(), item.into()).into()
}

/// The implementation of `ecs::schedule!`.
#[proc_macro]
pub fn schedule(input: TokenStream) -> TokenStream {
    schedule::schedule(input.into()).into()
}

/// The implementation of `ecs::world!`.
#[proc_macro]
pub fn world(input: TokenStream) -> TokenStream {
    world::world(input.into()).into()
}

/// The implementation of `ecs::module!`.
#[proc_macro]
pub fn module(input: TokenStream) -> TokenStream {
    world::module(input.into()).into()
}
