//! Where the stable name of a listed type comes from.

#![forbid(unsafe_code)]

/// Where an entry is listed. All three are empty if the world itself lists it.
#[derive(Clone, Copy)]
pub struct Origin {
    /// The name of the `module!` trait.
    pub module: &'static str,
    /// The stable name that it gives the entry.
    pub name: &'static str,
    /// The full path of the trait, `::` and that name.
    pub path: &'static str,
}

impl Origin {
    /// That of an entry which no module lists.
    pub const WORLD: Self = Self { module: "", name: "", path: "" };

    /// The full path of the module, if there is one.
    #[cfg(feature = "serde")]
    pub(crate) fn module(self) -> Option<&'static str> {
        self.path.strip_suffix(self.name)?.strip_suffix("::")
    }

    /// A stable name as it was before it was qualified.
    #[cfg(feature = "serde")]
    pub(crate) fn plain(self, stable_name: &'static str) -> &'static str {
        if self.path.is_empty() { stable_name } else { self.name }
    }

    /// `Audio::Timer` for the `Timer` of the module `Audio`.
    pub(crate) const fn qualified(self) -> &'static str {
        self.path.split_at(self.path.len() - self.module.len() - 2 - self.name.len()).1
    }
}
