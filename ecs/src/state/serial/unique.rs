//! Fails the build of a checksum, save or delta if two stable names are equal.

use crate::base::message::{Message, hash_text, repeat, same_text};
use crate::schedule::Scheduled;
use crate::store::{Access, Declared, Kind};

/// The most names in one list.
const CAPACITY: usize = 4096;

#[derive(Clone, Copy)]
struct Claim {
    stable_name: &'static str,
    /// The generic arguments of a system.
    arguments: &'static str,
    /// The module of a system.
    module: &'static str,
    /// How the program spells it.
    name: &'static str,
    /// Equal for several mentions of one thing.
    owner: u64,
}

/// A hash table, since comparing all pairs would pass the compiler's limit on constant evaluation.
struct Claims([Option<Claim>; CAPACITY]);

impl Claims {
    const fn new() -> Self {
        Self([None; CAPACITY])
    }

    const fn add(&mut self, claim: Claim, kind: &str, remedy: &str) {
        let start = hash_text(hash_text(0, claim.stable_name), claim.arguments) as usize % CAPACITY;
        repeat!(probe in 0, CAPACITY => {
            let slot = &mut self.0[(start + probe) % CAPACITY];
            let Some(other) = *slot else {
                *slot = Some(claim);
                return;
            };
            if same_text(other.stable_name, claim.stable_name) && same_text(other.arguments, claim.arguments) && same_text(other.module, claim.module) {
                if other.owner != claim.owner
                    && let Some(text) = Message::of(&[
                        "the ", kind, " `", other.name, "` and `", claim.name, "` both have the stable name `",
                        claim.stable_name, "`; give one of them another with ", remedy,
                    ]).text()
                {
                    panic!("{}", text);
                }
                return;
            }
        });
        panic!(
            "a checksum, save or delta allows 4,096 entries in each of the world's lists, and as many systems with state"
        );
    }
}

/// Checks the entries of each of the world's lists.
pub(super) fn check_lists<W: Declared>() {
    macro_rules! check {
        ($kind:literal, $list:expr, $len:expr) => {
            let mut claims = Claims::new();
            repeat!(id in 0, $len => {
                let (stable_name, name) = ($list[id].stable_name, $list[id].name);
                let claim = Claim { stable_name, arguments: "", module: "", name, owner: id as u64 };
                claims.add(claim, $kind, "`#[name(\"..\")]` in the list");
            });
        };
    }
    const {
        let catalog = W::CATALOG;
        check!("components", catalog.components, catalog.components.len() - 2 * catalog.relations.len());
        check!("resources", catalog.resources, catalog.resources.len());
        check!("events", catalog.events, catalog.events.len());
        check!("relations", catalog.relations, catalog.relations.len());
    }
}

/// Whether a save would lose more than a resource's changed flag if it took this system for another.
const fn remembers(access: &Access) -> bool {
    match *access {
        Access::One(kind, _) => {
            matches!(kind, Kind::Local(_) | Kind::Subscribe(_) | Kind::ReadEvents | Kind::ReadLog(_))
        }
        Access::All(parts) | Access::Optional(parts) | Access::Query(parts) | Access::Each(parts) => {
            repeat!(at in 0, parts.len() => {
                if remembers(&parts[at]) {
                    return true;
                }
            });
            false
        }
    }
}

/// Checks the systems whose state is in a save. Those of different modules may share a name.
pub(super) fn check_systems<W: Scheduled>() {
    const {
        let mut claims = Claims::new();
        repeat!(plan in 0, W::PLANS.len() => {
            let plan = W::PLANS[plan];
            repeat!(at in 0, plan.steps.len() => {
                let (step, label) = (&plan.steps[at], &plan.steps[at].system.label);
                if !plan.is_view && remembers(&step.system.access) {
                    let (stable_name, arguments) = (label.name, step.arguments);
                    let claim = Claim { stable_name, arguments, module: label.module, name: step.name, owner: label.key };
                    claims.add(claim, "systems", "`#[system(name = \"..\")]`");
                }
            });
        });
    }
}
