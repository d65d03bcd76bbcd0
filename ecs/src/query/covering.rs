//! Finds, at compile time, the group or sector that can answer a query by itself, and the entities that it passes by.

#![forbid(unsafe_code)]

use super::{HasData, HasFilter, QueryData, QueryFilter};
use crate::base::bits::{bit, run_mask};
use crate::base::message::repeat;
use crate::storage::LayoutInfo;
use crate::store::{Access, Declared, Kind};

/// What a world's layouts can do for a query.
#[derive(Clone, Copy)]
pub(crate) struct Shortcuts {
    /// A group whose entities all match, and that has all of the data.
    pub(crate) group: Option<usize>,
    /// Whether an entity outside that group can match.
    pub(super) searches: bool,
    /// The sector whose whole records are the matches, so that one test finds an entity.
    pub(super) sector: Option<usize>,
    /// Whether it passes disabled entities by.
    pub(super) hides: bool,
}

impl Shortcuts {
    pub(crate) const fn of<W: Declared + HasData<D> + HasFilter<F>, D: QueryData, F: QueryFilter>() -> Self {
        let access = Access::All(const { &[<W as HasData<D>>::ACCESS, <W as HasFilter<F>>::ACCESS] });
        let hides = !<W as HasFilter<F>>::ACCESS.names(W::CATALOG.disabled());
        Self { hides, ..Self::find(W::CATALOG.groups, W::CATALOG.sectors, &access) }
    }

    const fn find(groups: &[LayoutInfo], sectors: &[LayoutInfo], access: &Access) -> Self {
        let mut found = Self { group: None, searches: true, sector: None, hides: true };
        // A component has one layout, so at most one of them covers the query.
        repeat!(id in 0, groups.len() => {
            if let Some(named @ 1..) = required(groups[id].columns, access) {
                (found.group, found.searches) = (Some(id), named != run_mask(0, groups[id].columns.len()));
            }
        });
        repeat!(id in 0, sectors.len() => {
            if matches!(required(sectors[id].columns, access), Some(named) if named == run_mask(0, sectors[id].columns.len())) {
                found.sector = Some(id);
            }
        });
        found
    }
}

/// The positions of the members that `access` requires, if it does nothing else.
const fn required(members: &[usize], access: &Access) -> Option<u64> {
    match *access {
        Access::All(parts) => {
            let mut named = 0;
            repeat!(at in 0, parts.len() => {
                let Some(more) = required(members, &parts[at]) else { return None };
                named |= more;
            });
            Some(named)
        }
        Access::One(Kind::Read | Kind::Write | Kind::With, id) => {
            repeat!(at in 0, members.len() => {
                if members[at] == id {
                    return Some(bit(at));
                }
            });
            None
        }
        _ => None,
    }
}
