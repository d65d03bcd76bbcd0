//! The procedural macros of the `ecs` crate. Use them through `ecs`, which they generate code for.

mod cfg;
mod component;
mod root;
mod schedule;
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
/// | `requires(A, B)` | inserts `A::default()` and `B::default()` with it, where they are absent |
/// | `track`, on a field | lets [`field!`] name the field; needs `Clone`, and `PartialEq` for the field |
#[proc_macro_derive(Component, attributes(component))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    component::derive(&parse_macro_input!(input as DeriveInput)).into()
}

/// Makes a struct whose fields are components or bundles a bundle.
#[proc_macro_derive(Bundle)]
pub fn derive_bundle(input: TokenStream) -> TokenStream {
    component::bundle::derive(&parse_macro_input!(input as DeriveInput))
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

/// The type that names a tracked field, as in `Changed<field!(Transform.position)>`.
#[proc_macro]
pub fn field(input: TokenStream) -> TokenStream {
    parse_macro_input!(input with component::field::expand).into()
}

/// Makes a function a system. It stays an ordinary function, and gains a type of the same name,
/// which a module or another type beside it therefore cannot have.
///
/// | Parameter | The system runs |
/// |---|---|
/// | `#[read] &T`, `#[write] &mut T`, `#[write] Mut<T>`, an `Option` of one, or `Entity` | once per matching entity |
/// | `#[edge] &R` or `&mut R`, with the above for the source and `#[target] &T` or `Entity` | once per edge |
/// | only `Res`, `ResMut`, `Local`, `Query`, `Commands`, `Spawner`, `Ctx`, `Relations`, `History`, readers and writers | once |
/// | `&mut TheWorld` alone | once, with the whole world |
///
/// A type parameter named `W` is filled in with the world that runs the system.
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

/// Declares schedules, `Name { stage update { .. } }`, and sets, `set Name { .. }`.
///
/// | In a stage or a set | Meaning |
/// |---|---|
/// | `a -> b` | `a` runs before `b` |
/// | `a, b` and `(a, b)` | no order; they must not conflict |
/// | `a if cond`, `a if !cond` | asks a read-only system that returns `bool` |
/// | `stage name in order { a, b }` | systems that conflict run in the listed order |
///
/// `if` binds tightest, then `->`, then `,`. Naming a system again in a stage adds order, not a run.
/// `#[cfg]` can stand on any item, stage or entry.
#[proc_macro]
pub fn schedule(input: TokenStream) -> TokenStream {
    schedule::schedule(input.into()).into()
}

/// Declares a world, `struct Name { key: [..], .. }`, and checks its schedules.
///
/// | Key | Entries | Attributes of an entry, besides `#[cfg]` |
/// |---|---|---|
/// | `components` | components | `name("..")`, `limit(n)` for `Removed`, `on_add(f)`, `on_replace(f)`, `on_remove(f)` |
/// | `resources` | `R`, which starts as its default, or `R = expression` | `name("..")` |
/// | `events` | any `Send + Sync` types | `name("..")`, `limit(n)`, `external` |
/// | `relations` | relations | `name("..")`, `limit(n)` for the edge logs |
/// | `groups`, `sectors` | tuples of listed components | |
/// | `include` | modules | |
/// | `schedules` | schedules | |
/// | `views` | schedules that only read, and stay out of snapshots, checksums and saves | |
///
/// The type implements `Default` and `Debug`, and `Clone` with `#[derive(Clone)]`. Its methods are on
/// the trait `World`.
#[proc_macro]
pub fn world(input: TokenStream) -> TokenStream {
    world::world(input.into()).into()
}

/// Declares what a library needs of a world: `pub trait Name { components: [..], .. }`.
///
/// It takes the keys `components`, `resources`, `events`, `relations` and `include` of [`world!`].
/// The trait is a bound for the library's systems, and a world gets all of it with `include: [Name]`.
/// A module that is included twice counts once.
#[proc_macro]
pub fn module(input: TokenStream) -> TokenStream {
    world::module(input.into()).into()
}
