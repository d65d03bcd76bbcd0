//! Which accesses conflict, between two systems or within one.

#![forbid(unsafe_code)]

use super::{Access, Catalog, Kind, Use};
use crate::base::message::{Message, repeat};

/// How two systems, or two uses, get along.
#[derive(Clone, Copy)]
pub(crate) enum Clash {
    /// They may overlap.
    None,
    /// Their order does not matter to the user, but they share bookkeeping, so they run in plan order.
    Turns(Use),
    /// Their order matters.
    Conflict(Use, Use),
}

impl Use {
    /// A number for what this touches, below [`Catalog::data`]; `None` if it conflicts with nothing.
    pub(crate) const fn datum(&self, catalog: &Catalog) -> Option<usize> {
        let resources = catalog.components.len();
        let events = resources + catalog.resources.len();
        let relations = events + catalog.events.len();
        match self.kind {
            Kind::Read | Kind::Write | Kind::Subscribe(_) | Kind::History => Some(self.id),
            Kind::ReadResource | Kind::WriteResource => Some(resources + self.id),
            Kind::ReadEvents | Kind::SendEvents => Some(events + self.id),
            Kind::ReadEdges | Kind::WriteEdges => Some(relations + self.id),
            Kind::Spawner => Some(relations + catalog.relations.len()),
            _ => None,
        }
    }

    pub(crate) const fn verb(&self) -> &'static str {
        match self.kind {
            Kind::Subscribe(_) => "observes",
            Kind::SendEvents => "sends",
            Kind::Commands | Kind::Spawner | Kind::Context => "takes",
            kind if kind.writes() => "writes",
            _ => "reads",
        }
    }

    pub(crate) const fn noun(&self, catalog: &Catalog) -> &'static str {
        match self.kind {
            Kind::ReadResource | Kind::WriteResource => catalog.resources[self.id].name,
            Kind::ReadEvents | Kind::SendEvents => catalog.events[self.id].name,
            Kind::ReadEdges | Kind::WriteEdges => catalog.relations[self.id].name,
            Kind::Local(_) => "Local",
            Kind::Commands => "Commands",
            Kind::Spawner => "Spawner",
            Kind::Context => "Ctx",
            _ => catalog.components[self.id].name,
        }
    }

    /// Whether it is in a query that says nothing of disabled entities, and so matches none. `all` has that query.
    pub(crate) const fn passes_by_disabled(&self, catalog: &Catalog, all: &[Self]) -> bool {
        self.scope != 0 && self.on_disabled(catalog, all).is_none()
    }

    /// Whether its query matches disabled entities alone, if it speaks of them.
    const fn on_disabled(&self, catalog: &Catalog, all: &[Self]) -> Option<bool> {
        let (mut found, disabled) = (None, catalog.disabled());
        repeat!(at in 0, all.len() => {
            if all[at].id == disabled && all[at].scope == self.scope && matches!(all[at].kind, Kind::With) {
                found = Some(all[at].certain || matches!(found, Some(true)));
            }
        });
        found
    }

    const fn is_of_component(&self) -> bool {
        matches!(self.kind, Kind::Read | Kind::Write | Kind::Subscribe(_) | Kind::History)
    }
}

/// Whether the query `scope` of `ours` asks for something that no match of `other_scope` of `theirs` has:
/// with one term, or with one in each arm of an `Or`.
const fn rules_out(ours: &[Use], scope: usize, theirs: &[Use], other_scope: usize) -> bool {
    let (mut choice, mut refuted) = (0, 0);
    repeat!(at in 0, ours.len() => {
        let it = &ours[at];
        if it.scope != scope {
            continue;
        }
        repeat!(other in 0, theirs.len() => {
            let other = &theirs[other];
            if it.id == other.id && other.scope == other_scope && other.certain && it.compares(other, false) {
                refuted = it.arm.bit | if choice == it.arm.choice { refuted } else { 0 };
                choice = it.arm.choice;
                if it.certain || it.arm.all != 0 && refuted == it.arm.all {
                    return true;
                }
            }
        });
    });
    false
}

/// Whether the query of `a` asks for something that keeps it from all matches of that of `b`.
const fn keeps_from(catalog: &Catalog, a: &Use, ours: &[Use], b: &Use, theirs: &[Use]) -> bool {
    rules_out(ours, a.scope, theirs, b.scope)
        || matches!(a.on_disabled(catalog, ours), Some(true)) && b.passes_by_disabled(catalog, theirs)
}

/// A component that one query both requires and excludes.
const fn contradiction(uses: &[Use]) -> Option<usize> {
    repeat!(at in 0, uses.len() => {
        let excluded = &uses[at];
        if !matches!(excluded.kind, Kind::Without) || excluded.optional {
            continue;
        }
        repeat!(at in 0, uses.len() => {
            let it = &uses[at];
            if it.scope == excluded.scope && !it.optional && it.compares(excluded, false) {
                return Some(it.id);
            }
        });
    });
    None
}

/// `a` is one of `ours`, and `b` one of `theirs` with the same id. Callers test that, since constant evaluation is slow
/// to make a call.
const fn clash_of_uses(catalog: &Catalog, a: &Use, ours: &[Use], b: &Use, theirs: &[Use]) -> Clash {
    if !(a.kind.writes() || b.kind.writes()) {
        return Clash::None;
    }
    let (Some(first), Some(second)) = (a.datum(catalog), b.datum(catalog)) else { return Clash::None };
    match (a.kind, b.kind) {
        _ if first != second => Clash::None,
        (Kind::SendEvents, Kind::SendEvents) => Clash::None,
        (Kind::Spawner, Kind::Spawner) => Clash::Turns(*a),
        _ if !a.is_of_component() => Clash::Conflict(*a, *b),
        _ if !keeps_from(catalog, a, ours, b, theirs) && !keeps_from(catalog, b, theirs, a, ours) => {
            Clash::Conflict(*a, *b)
        }
        // From here on the entities differ, but neighbours share their words of change marks.
        (Kind::Read, _) | (_, Kind::Read) => Clash::None,
        (Kind::Write, Kind::Write)
            if a.in_block_loop && b.in_block_loop && !catalog.components[a.id].tracking.has_history() =>
        {
            Clash::None
        }
        _ => Clash::Turns(*a),
    }
}

/// The worst clash between any uses of two systems.
pub(crate) const fn clash(catalog: &Catalog, ours: &[Use], theirs: &[Use]) -> Clash {
    let mut worst = Clash::None;
    repeat!(a in 0, ours.len() => {
        repeat!(b in 0, theirs.len() => {
            if ours[a].id != theirs[b].id {
                continue;
            }
            match clash_of_uses(catalog, &ours[a], ours, &theirs[b], theirs) {
                Clash::None => {}
                conflict @ Clash::Conflict(..) => return conflict,
                turns => worst = turns,
            }
        });
    });
    worst
}

/// A use of each of two per-entity systems that keeps them from running tile by tile. Without one, what either writes
/// the other uses only for the current entity, so that no result depends on how far the other has come.
pub(crate) const fn parts_tiles(catalog: &Catalog, ours: &[Use], theirs: &[Use]) -> Option<(Use, Use)> {
    repeat!(first in 0, ours.len() => {
        repeat!(second in 0, theirs.len() => {
            let (a, b) = (&ours[first], &theirs[second]);
            let is_fine = a.id != b.id || match (a.kind, b.kind) {
                (Kind::Context, Kind::Context) => false,
                (Kind::SendEvents, Kind::SendEvents) => true,
                _ if !a.kind.writes() && !b.kind.writes() => true,
                _ if !matches!((a.datum(catalog), b.datum(catalog)), (Some(a), Some(b)) if a == b) => true,
                // Each writer gives the value a version of its own.
                (Kind::Write, Kind::Write) if catalog.components[a.id].tracking.has_history() => false,
                (Kind::Read | Kind::Write, Kind::Read | Kind::Write) => a.in_block_loop && b.in_block_loop,
                _ => false,
            };
            if !is_fine {
                return Some((*a, *b));
            }
        });
    });
    None
}

/// Two uses of one system that could reach the same value while one writes it.
const fn aliasing(catalog: &Catalog, uses: &[Use]) -> Option<(Use, Use)> {
    repeat!(first in 0, uses.len() => {
        repeat!(second in first + 1, uses.len() => {
            let (a, b) = (&uses[first], &uses[second]);
            if a.id != b.id {
                continue;
            }
            let own_filter = a.scope == b.scope && (matches!(a.kind, Kind::Subscribe(_)) || matches!(b.kind, Kind::Subscribe(_)));
            let in_turn = a.turns != 0 && a.turns == b.turns && a.scope != b.scope;
            if matches!((a.kind, b.kind), (Kind::Context, Kind::Context))
                || !own_filter && !in_turn && matches!(clash_of_uses(catalog, a, uses, b, uses), Clash::Conflict(..))
            {
                return Some(if a.kind.writes() { (*a, *b) } else { (*b, *a) });
            }
        });
    });
    None
}

/// Refuses a system whose own parameters cannot work together. `subject` names it, in pieces.
#[allow(clippy::result_large_err, reason = "it runs at compile time")]
pub(crate) const fn check_uses(catalog: &Catalog, subject: [&str; 3], uses: &[Use]) -> Result<(), Message> {
    let mut message;
    if let Some(id) = contradiction(uses) {
        let name = catalog.components[id].name;
        message = Message::of(&subject);
        message.push(&[" both requires and excludes `", name, "`, so no entity can match; remove `Without<", name]);
        message.push(&[">`, or take the component as an `Option`"]);
        return Err(message);
    }
    let Some((writer, other)) = aliasing(catalog, uses) else { return Ok(()) };
    message = Message::of(&subject);
    message.push(&[
        " ",
        writer.verb(),
        " `",
        writer.noun(catalog),
        "` and also ",
        other.verb(),
        if writer.scope != 0 && writer.scope == other.scope && !writer.in_block_loop {
            " it in the same query; "
        } else {
            " it in another parameter; "
        },
    ]);
    message.push(&[match (writer.kind, other.kind) {
        (_, Kind::History) | (Kind::SendEvents, _) => "split it into two systems",
        (Kind::Context, _) => "keep only one, and lend a struct that has both values",
        (Kind::Write, _) if writer.scope != other.scope => {
            "keep them to different entities with `With<T>` and `Without<T>`, use one `Query` for both, \
             or write the result to another component"
        }
        _ => "keep only the one that writes, which can also read",
    }]);
    if writer.scope != other.scope
        && writer.scope != 0
        && other.scope != 0
        && !writer.in_block_loop
        && !other.in_block_loop
    {
        message.push(&["; two `Query` parameters can also be used one at a time, in an `ecs::InTurn<A, B>`"]);
    }
    Err(message)
}

/// Refuses a query on the world that aliases. It is checked when the call is compiled to code.
pub(crate) const fn check_query(catalog: &Catalog, access: &Access) {
    let mut uses = [Use::BLANK; 256];
    assert!(access.len() <= uses.len(), "a query on the world can name at most 256 components");
    let len = access.flatten(&mut uses, 0);
    if let Err(message) = check_uses(catalog, ["this call", "", ""], uses.split_at(len).0)
        && let Some(text) = message.text()
    {
        panic!("{}", text);
    }
}
