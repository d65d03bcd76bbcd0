//! The lists that a module can hand on to a world, and what an entry of each may carry.

use proc_macro2::Ident;
use quote::format_ident;

/// The value is the list's number in a module's `Nth`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    Components,
    Resources,
    Events,
    Relations,
    Schedules,
    Observers,
    Indexes,
}

pub const LISTS: [List; 7] =
    [List::Components, List::Resources, List::Events, List::Relations, List::Schedules, List::Observers, List::Indexes];

/// The lists that hold data, whose entries have a description in the catalog.
pub const DATA: [List; 4] = [List::Components, List::Resources, List::Events, List::Relations];

impl List {
    pub fn key(self) -> &'static str {
        ["components", "resources", "events", "relations", "schedules", "observers", "indexes"][self as usize]
    }

    /// The attributes of an entry. One that `Entry` has no field for is a bare word, and sets its `flag`.
    pub fn options(self) -> &'static [&'static str] {
        match self {
            Self::Components => &["name", "limit", "on_add", "on_replace", "on_remove", "inert"],
            Self::Resources => &["name"],
            Self::Events => &["name", "limit", "external", "climbs"],
            Self::Relations => &["name", "limit", "inert"],
            Self::Schedules => &[],
            Self::Observers => &[],
            Self::Indexes => &["ordered"],
        }
    }

    /// Whether the entries of modules come before the world's own.
    pub fn has_modules_first(self) -> bool {
        self == Self::Observers
    }

    /// For one of `DATA`: the type that describes an entry.
    pub fn info(self) -> Ident {
        format_ident!("{}", ["ComponentEntry", "ResourceInfo", "EventInfo", "RelationInfo"][self as usize])
    }

    /// For one of `DATA`: the trait that gives an entry its id, the type that visits it, and the module's constant.
    pub fn names(self) -> (Ident, Ident, Ident) {
        let (has, listed, constant) = [
            ("Has", "ListedComponent", "COMPONENTS"),
            ("HasResource", "ListedResource", "RESOURCES"),
            ("HasEvent", "ListedEvent", "EVENTS"),
            ("HasRelation", "ListedRelation", "RELATIONS"),
        ][self as usize];
        (format_ident!("{has}"), format_ident!("{listed}"), format_ident!("{constant}"))
    }
}
