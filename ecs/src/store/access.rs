//! What a system touches, as constant data.

#![forbid(unsafe_code)]

use crate::base::cell::Erased;
use crate::base::message::repeat;
use crate::change::Watch;
use crate::stream::ErasedStream;
use alloc::vec::Vec;

/// One way of touching a listed type, whose id comes with it.
#[derive(Clone, Copy)]
pub enum Kind {
    /// Reads a component.
    Read,
    /// Writes a component.
    Write,
    /// Requires a component.
    With,
    /// Excludes a component.
    Without,
    /// Filters by changes to a component.
    Subscribe(Watch),
    /// Reads the versions and stamps of a component, or an index of it.
    History,
    /// Reads a resource.
    ReadResource,
    /// Writes a resource.
    WriteResource,
    /// Reads an event stream.
    ReadEvents,
    /// Sends to an event stream.
    SendEvents,
    /// Reads the edges of a relation.
    ReadEdges,
    /// Writes the payloads of a relation.
    WriteEdges,
    /// Reads the log of a column, which the function creates from a limit.
    ReadLog(fn(usize) -> ErasedStream),
    /// Has state that the function creates.
    Local(fn() -> Erased),
    /// Takes the cause of an observer's run, which is lent in place of a context.
    Trigger(&'static super::Cause),
    /// Queues commands.
    Commands,
    /// Allocates entity ids.
    Spawner,
    /// Uses what `run_with` was lent.
    Context,
    /// Lists the errors that the system returns, in the way of commands.
    Errors,
    /// Stands first in a list of queries, of which only one is in use at a time.
    InTurn,
}

impl Kind {
    /// Whether the system keeps state for it, in one slot.
    pub(crate) const fn has_slot(self) -> bool {
        use Kind::*;
        !matches!(
            self,
            Trigger(_) | Read | Write | With | Without | History | ReadEdges | WriteEdges | Context | InTurn
        )
    }

    pub(crate) const fn writes(self) -> bool {
        matches!(self, Self::Write | Self::WriteResource | Self::SendEvents | Self::WriteEdges | Self::Spawner)
    }
}

/// A tree of accesses, since constants cannot be concatenated in generic code.
#[derive(Clone, Copy)]
pub enum Access {
    /// One access, with the id of its type.
    One(Kind, usize),
    /// All of these.
    All(&'static [Access]),
    /// The arms of an `Or`, of which one must match. A single part is an `Option`, which need not.
    Optional(&'static [Access]),
    /// The data and filter of a `Query`, which apply to the same entities.
    Query(&'static [Access]),
    /// The same for the parameters and filter of a per-entity system.
    Each(&'static [Access]),
}

/// A leaf of an [`Access`] tree, with what its ancestors say about it.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub(crate) kind: Kind,
    pub(crate) id: usize,
    /// Equal for the uses of one query; zero outside any.
    pub(crate) scope: usize,
    /// Whether it is in an `Option` or an `Or`.
    pub(crate) optional: bool,
    /// Whether it holds for every entity that matches, as a term does that all arms of an `Or` share.
    pub(crate) certain: bool,
    pub(crate) arm: Arm,
    /// Whether changes are marked by the block loop, which can do so atomically.
    pub(crate) in_block_loop: bool,
    /// Equal for the uses of queries that are used in turn; zero for all others.
    pub(crate) turns: u32,
}

/// Where a use stands in the outermost `Or` around it.
#[derive(Clone, Copy)]
pub(crate) struct Arm {
    /// Equal for the uses of one `Or`.
    pub(crate) choice: u32,
    /// The bit of its arm, if it holds for every entity that the arm matches.
    pub(crate) bit: u16,
    /// The bits of all arms; zero outside an `Or`.
    pub(crate) all: u16,
    /// A hash of its place in every `Or` and `Option` around it.
    pub(crate) path: u32,
}

impl Use {
    pub(crate) const BLANK: Self = Self {
        kind: Kind::Context,
        id: 0,
        scope: 0,
        optional: false,
        certain: true,
        arm: Arm { choice: 0, bit: 0, all: 0, path: 0 },
        in_block_loop: false,
        turns: 0,
    };

    /// Whether an entity that it matches has the component, or has none; `None` if it says neither.
    pub(crate) const fn presence(&self) -> Option<bool> {
        match self.kind {
            Kind::Read | Kind::Write | Kind::With | Kind::Subscribe(_) => Some(true),
            Kind::Without => Some(false),
            _ => None,
        }
    }

    /// Whether both speak of one component, and say the same or, without `agree`, the opposite.
    pub(crate) const fn compares(&self, other: &Self, agree: bool) -> bool {
        self.id == other.id && matches!((self.presence(), other.presence()), (Some(a), Some(b)) if (a == b) == agree)
    }
}

/// Defines methods that tell whether some leaf matches a pattern. A constant function cannot take a closure.
macro_rules! any_leaf {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $ty:ty)?): $leaf:pat $(if $guard:expr)?,)*) => {$(
        $(#[$doc])*
        pub(crate) const fn $name(&self, $($argument: $ty)?) -> bool {
            match *self {
                $leaf $(if $guard)? => true,
                Self::One(..) => false,
                Self::All(parts) | Self::Optional(parts) | Self::Query(parts) | Self::Each(parts) => {
                    repeat!(at in 0, parts.len() => {
                        if parts[at].$name($($argument)?) {
                            return true;
                        }
                    });
                    false
                }
            }
        }
    )*};
}

impl Access {
    pub(crate) const NONE: Self = Self::All(&[]);

    /// The number of leaves.
    pub(crate) const fn len(&self) -> usize {
        match self {
            Self::One(..) => 1,
            Self::All(parts) | Self::Optional(parts) | Self::Query(parts) | Self::Each(parts) => {
                let (mut len, mut at) = (0, 0);
                while at < parts.len() {
                    len += parts[at].len();
                    at += 1;
                }
                len
            }
        }
    }

    any_leaf! {
        /// Whether the access of a filter says anything of a column.
        names(component: usize): Self::One(_, id) if id == component,
        /// Whether it has a change filter.
        subscribes(): Self::One(Kind::Subscribe(_), _),
        /// Whether it has `Commands` or a `Spawner`.
        queues(): Self::One(Kind::Commands | Kind::Spawner, _),
    }

    /// How many of the leaves have a slot, and whether one of those is a subscriber or an outbox.
    pub(crate) const fn slots(&self) -> (usize, bool) {
        match *self {
            Self::One(kind, _) => (kind.has_slot() as usize, matches!(kind, Kind::Subscribe(_) | Kind::SendEvents)),
            Self::All(parts) | Self::Optional(parts) | Self::Query(parts) | Self::Each(parts) => {
                let mut all = (0, false);
                repeat!(at in 0, parts.len() => {
                    let part = parts[at].slots();
                    all = (all.0 + part.0, all.1 || part.1);
                });
                all
            }
        }
    }

    /// Writes the leaves to `uses` from `start` on, in order, and returns the end.
    pub(crate) const fn flatten(&self, uses: &mut [Use], start: usize) -> usize {
        self.flatten_within(Use::BLANK, uses, start)
    }

    const fn flatten_within(&self, mut outer: Use, uses: &mut [Use], mut end: usize) -> usize {
        let parts = match *self {
            Self::One(kind, id) => {
                uses[end] = Use { kind, id, ..outer };
                return end + 1;
            }
            Self::All(parts @ [Self::One(Kind::InTurn, _), ..]) if outer.turns == 0 => {
                outer.turns = end as u32 + 1;
                parts
            }
            Self::All(parts) => parts,
            Self::Optional(arms) => return self.flatten_arms(arms, outer, uses, end),
            Self::Query(parts) | Self::Each(parts) => {
                (outer.scope, outer.in_block_loop) = (end + 1, matches!(self, Self::Each(_)));
                parts
            }
        };
        let mut at = 0;
        while at < parts.len() {
            end = parts[at].flatten_within(outer, uses, end);
            at += 1;
        }
        end
    }

    const fn flatten_arms(&self, arms: &[Self], outer: Use, uses: &mut [Use], start: usize) -> usize {
        let all = if arms.len() > 1 { u16::MAX >> (16 - arms.len()) } else { 0 };
        let (mut end, path) = (start, outer.arm.path.wrapping_mul(65_599).wrapping_add(16 * self.len() as u32));
        repeat!(number in 0, arms.len() => {
            let (first, mut inner) = (end, Use { optional: true, ..outer });
            inner.arm.path = path.wrapping_add(number as u32);
            end = arms[number].flatten_within(inner, uses, first);
            repeat!(at in first, end => {
                let bit = if uses[at].certain { all & 1 << number } else { 0 };
                uses[at].arm = Arm { choice: start as u32, bit, all, path: uses[at].arm.path };
            });
        });
        repeat!(at in start, end => {
            let mut sharing = 0;
            repeat!(other in start, end => {
                if uses[at].compares(&uses[other], true) {
                    sharing |= uses[other].arm.bit;
                }
            });
            uses[at].certain = all != 0 && sharing == all;
        });
        end
    }

    /// Adds a name for each leaf that has a slot. `pattern` reads like a tuple pattern: a name stands
    /// for all that is below it, and `(a,..,z)` has a pattern for each part.
    #[cfg(any(test, feature = "serde"))]
    pub(crate) fn slot_names(&self, pattern: &'static str, names: &mut Vec<&'static str>) {
        let parts = match *self {
            Self::One(kind, _) => return names.extend(kind.has_slot().then_some(pattern)),
            Self::All(parts) | Self::Optional(parts) | Self::Query(parts) | Self::Each(parts) => parts,
        };
        let Some(inner) = pattern.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else {
            return parts.iter().for_each(|part| part.slot_names(pattern, names));
        };
        let mut depth = 0;
        let members = inner.split(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ',' && depth == 0
        });
        let mut members: Vec<_> = members.collect();
        if let Some(rest) = members.iter().position(|&member| member == "..") {
            let skipped = (parts.len() + 1).saturating_sub(members.len());
            members.splice(rest..=rest, core::iter::repeat_n("", skipped));
        }
        parts.iter().enumerate().for_each(|(at, part)| part.slot_names(members.get(at).unwrap_or(&""), names));
    }

    pub(crate) fn uses(&self) -> Vec<Use> {
        let mut uses = alloc::vec![Use::BLANK; self.len()];
        self.flatten(&mut uses, 0);
        uses
    }
}

#[cfg(test)]
mod tests {
    use super::{Access, Kind, Vec};

    #[test]
    fn a_pattern_names_the_slots_below_it() {
        const SLOT: Access = Access::One(Kind::ReadResource, 0);
        const QUERY: Access = Access::Query(&[Access::One(Kind::Read, 0), SLOT, SLOT]);
        let access = Access::All(&[QUERY, Access::All(&[SLOT, SLOT, SLOT, SLOT]), SLOT]);
        for (pattern, expected) in [
            ("", [""; 7]),
            ("(q,all,)", ["q", "q", "all", "all", "all", "all", ""]),
            ("(,(a,..,z),last)", ["", "", "a", "", "", "z", "last"]),
        ] {
            let mut names = Vec::new();
            access.slot_names(pattern, &mut names);
            assert_eq!(names, expected);
        }
    }
}
