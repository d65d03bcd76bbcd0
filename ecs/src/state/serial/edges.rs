//! Checks edges from outside against the rules of their relation, before any is added.

use super::error::ensure;
use crate::entity::Entity;
use crate::relation::Relation;
use crate::relation::{Graph, Side};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;

/// Checks the graph that has the edges of `graph` which are `kept`, and those of `added`.
pub(super) fn check_edges<R: Relation>(
    graph: &Graph,
    kept: impl Fn(Entity, Entity) -> bool,
    added: impl Iterator<Item = (Entity, Entity)>,
    is_alive: impl Fn(Entity) -> bool,
) -> Result<(), String> {
    let old_targets = |source: Entity| {
        let targets = graph.around(Side::Source, source).map(|at| graph.edges[at].target);
        targets.filter({
            let kept = &kept;
            move |&target| kept(source, target)
        })
    };
    let mut new = BTreeMap::<Entity, BTreeSet<Entity>>::new();
    for (source, target) in added {
        ensure!(is_alive(source) && is_alive(target), "an end of the edge from {source} to {target} is not alive");
        let targets = new.entry(source).or_default();
        let exists = graph.find(source, target).is_some() && kept(source, target);
        ensure!(!exists && targets.insert(target), "the edge from {source} to {target} is there twice");
        let several = || targets.len() > 1 || old_targets(source).next().is_some();
        ensure!(!(R::ONE_TARGET && several()), "entity {source} has several targets, but may have only one");
    }
    if !R::ACYCLIC {
        return Ok(());
    }
    // A depth-first search, in which an entity maps to whether it is on the current path.
    let mut on_path = BTreeMap::new();
    let mut stack: Vec<(Entity, bool)> = new.keys().map(|&source| (source, true)).collect();
    while let Some((entity, entering)) = stack.pop() {
        if !entering {
            on_path.insert(entity, false);
        } else if let Some(&is_on_path) = on_path.get(&entity) {
            ensure!(!is_on_path, "entity {entity} is on a cycle, which the relation forbids");
        } else {
            on_path.insert(entity, true);
            stack.push((entity, false));
            let targets = old_targets(entity).chain(new.get(&entity).into_iter().flatten().copied());
            stack.extend(targets.map(|target| (target, true)));
        }
    }
    Ok(())
}
