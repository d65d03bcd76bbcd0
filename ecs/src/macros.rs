//! The function-like macros. Each hands `$crate` to the procedural macro that does the work, so they
//! find this crate under any name and through any other.

#![forbid(unsafe_code)]

/// The type that names a tracked field, as in `Changed<field!(Transform.position)>`.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component, Clone)] #[component(versioned)]
/// struct Door { #[component(track)] open: bool, knocks: u32 }
/// # world! { struct Game { components: [Door] } } let mut game = Game::default();
/// let door = game.spawn(Door { open: false, knocks: 0 });
/// let before = game.version::<field!(Door.open)>(door);
/// game.get_mut::<Door>(door).unwrap().knocks += 1;
/// assert_eq!(game.version::<field!(Door.open)>(door), before);
/// ```
#[macro_export]
macro_rules! field {
    ($($input:tt)*) => { $crate::__private::field! { $($input)*; $crate } };
}

/// Declares schedules, `Name { stage update { .. } }`, and sets, `set Name { .. }`.
///
/// | In a stage or a set | Meaning |
/// |---|---|
/// | `a -> b` | `a` runs before `b` |
/// | `a, b` and `(a, b)` | no order; they must not conflict |
/// | `a if cond`, `a if !b && (c \|\| d)` | asks read-only systems that return `bool` |
/// | `a if in_state(Phase::Menu)` | matches a state against a pattern |
/// | `a if cond else discard` | while `a` is skipped, it drops its events and changes |
/// | `stage name if cond { .. }` | a condition for the whole stage |
/// | `transition Phase { exit P { .. } enter P { .. } }` | beside the stages: where a state changes |
/// | `include Other`, `include Other if cond` | beside the stages: those of another schedule |
/// | `stage name in order { a, b }` | systems that conflict run in the listed order |
/// | `#[fused] stage name { .. }` | neighbouring per-entity systems run tile by tile, with the same result |
///
/// `if` binds tightest, then `->`, then `,`. Naming a system again in a stage adds order, not a run.
/// `#[cfg]` can stand on any item, stage or entry.
///
/// ```
/// # use ecs::prelude::*;
/// #[system] fn earn(mut gold: ResMut<u32>) { *gold += 5; }
/// #[system] fn double(mut gold: ResMut<u32>) { *gold *= 2; }
/// schedule! { Tick { stage update { earn -> double } } }
/// # world! { struct Game { resources: [u32], schedules: [Tick] } } let mut game = Game::default();
/// game.run::<Tick>();
/// assert_eq!(*game.resource::<u32>(), 10);
/// ```
#[macro_export]
macro_rules! schedule {
    ($($input:tt)*) => { $crate::__private::schedule! { $($input)*; $crate } };
}

/// Declares a world, `struct Name { key: [..], .. }`, and checks its schedules.
///
/// | Key | Entries | Attributes of an entry, besides `#[cfg]` |
/// |---|---|---|
/// | `components` | components | `name("..")`, `limit(n)` for `Removed`, `on_add(f)`, `on_replace(f)`, `on_remove(f)`, `inert` |
/// | `resources` | `R`, which starts as its default, or `R = expression` | `name("..")` |
/// | `states` | as resources, with `PartialEq` | `name("..")` |
/// | `events` | any `Send + Sync` types | `name("..")`, `limit(n)`, `external`, `climbs(R)` for a triggered one |
/// | `relations` | relations | `name("..")`, `limit(n)` for the edge logs, `inert` |
/// | `indexes` | listed components, or their tracked fields as `field!(T.x)` | `ordered` |
/// | `groups`, `sectors` | tuples of listed components | |
/// | `include` | modules | |
/// | `schedules` | schedules | |
/// | `observers` | systems that take an [`On`](crate::On) | |
/// | `views` | schedules that only read, and stay out of snapshots, checksums and saves | |
///
/// An entry with `#[overrides]` lists nothing new, but gives that of a module another first value or `name`.
///
/// The type implements `Default` and `Debug`, and `Clone` with `#[derive(Clone)]`. Its methods are on
/// the trait `World`.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component)] struct Health(i32);
/// struct Lives(u32);
/// world! { struct Game { components: [Health], resources: [Lives = Lives(3)] } }
/// let mut game = Game::default();
/// game.spawn(Health(10));
/// assert_eq!((game.len(), game.resource::<Lives>().0), (1, 3));
/// ```
#[macro_export]
macro_rules! world {
    ($($input:tt)*) => { $crate::__private::world! { $($input)*; $crate } };
}

/// Declares what a library needs of a world: `pub trait Name { components: [..], .. }`.
///
/// It takes all keys of [`world!`](crate::world!) but `groups` and `sectors`, and may have type and const parameters.
/// The trait is a bound for the library's systems, and a world gets all of it with `include: [Name]`.
/// A module that is included twice counts once.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component)] struct Raindrop;
/// module! { trait Weather { components: [Raindrop] } }
/// #[system] fn rain<W: Weather>(mut commands: Commands<W>) { commands.spawn(Raindrop); }
/// schedule! { Tick { stage update { rain } } }
/// world! { struct Game { include: [Weather], schedules: [Tick] } }
/// # let mut game = Game::default();
/// game.run::<Tick>();
/// assert_eq!(game.len(), 1);
/// ```
#[macro_export]
macro_rules! module {
    ($($input:tt)*) => { $crate::__private::module! { $($input)*; $crate } };
}
