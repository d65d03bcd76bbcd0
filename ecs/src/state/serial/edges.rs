//! Checks edges from outside against the rules of their relation, before any is added.

use super::error::ensure;
use crate::entity::Entity;
use crate::relation::Relation;
use crate::relation::{Graph, Side};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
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
    // A cycle has a new edge, so a search from their sources finds it in either direction. Taking turns keeps it cheap
    // to add a leaf to a long chain, and a large tree to a root.
    let mut reversed = BTreeMap::<Entity, Vec<Entity>>::new();
    if graph.len() > 0 {
        new.iter().for_each(|(&source, all)| all.iter().for_each(|&it| reversed.entry(it).or_default().push(source)));
    }
    let forward = search(new.keys(), |it| old_targets(it).chain(new.get(&it).into_iter().flatten().copied()));
    let backward = search(new.keys(), |target| {
        let (sources, kept) = (graph.around(Side::Target, target).map(|at| graph.edges[at].source), &kept);
        sources.filter(move |&source| kept(source, target)).chain(reversed.get(&target).into_iter().flatten().copied())
    });
    let found = match graph.len() {
        0 => forward.flatten().next(),
        _ => forward.zip(backward).find_map(|(a, b)| a.or(b)),
    };
    found.map_or(Ok(()), |entity| Err(format!("entity {entity} is on a cycle, which the relation forbids")))
}

/// The steps of a depth-first search. One that closes a cycle gives an entity on it.
fn search<'a, I: Iterator<Item = Entity>>(
    mut starts: impl Iterator<Item = &'a Entity>,
    neighbours: impl Fn(Entity) -> I,
) -> impl Iterator<Item = Option<Entity>> {
    let (mut is_on_path, mut path) = (BTreeMap::new(), Vec::<(Entity, I)>::new());
    core::iter::from_fn(move || {
        let next = match path.last_mut() {
            Some((_, rest)) => rest.next(),
            None => Some(*starts.next()?),
        };
        match next.map(|entity| (entity, is_on_path.get(&entity))) {
            Some((entity, Some(true))) => return Some(Some(entity)),
            Some((_, Some(false))) => {}
            Some((entity, None)) => {
                is_on_path.insert(entity, true);
                path.push((entity, neighbours(entity)));
            }
            None => _ = is_on_path.insert(path.pop()?.0, false),
        }
        Some(None)
    })
}
