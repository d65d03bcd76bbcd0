//! A page of the forest that a relation makes, with some nodes open.

use crate::entities::Row;
use crate::protocol::{Reply, reply};
use crate::schema::{Scene, ones, unlisted};
use ecs::Entity;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Serialize)]
struct Node {
    #[serde(flatten)]
    row: Row,
    depth: usize,
    children: usize,
    open: bool,
}

#[derive(Serialize)]
struct Page {
    total: usize,
    rows: Vec<Node>,
}

pub fn page(scene: Scene<'_>, relation: &str, open: &[Entity], mut offset: usize, limit: usize) -> Reply {
    let Scene { schema, look } = scene;
    let it =
        schema.relations.iter().find(|it| it.name == relation).ok_or_else(|| unlisted(schema, "relation", relation))?;
    if !it.is_tree {
        return Err(format!("`{relation}` makes no tree, since it is not both `one_target` and `acyclic`"));
    }
    let [parents, children] = it.edges.map(|side| move |entity| side(look, entity).map(|(end, _)| end));
    let roots = |block| look.present(it.markers[1], block) & !look.present(it.markers[0], block);

    // The open nodes that can be seen, from the roots down, and the number of rows below the roots of each block.
    let mut below = BTreeMap::<Option<Entity>, Vec<Entity>>::new();
    for &node in open.iter().filter(|&&node| look.contains(node)).collect::<BTreeSet<_>>() {
        below.entry(parents(node).next()).or_default().push(node);
    }
    let (mut seen, mut hanging) = (BTreeSet::new(), BTreeMap::<usize, usize>::new());
    for root in below.remove(&None).unwrap_or_default() {
        let mut waiting = vec![root];
        while let Some(node) = waiting.pop() {
            seen.insert(node);
            *hanging.entry(root.index() as usize / 64).or_default() += children(node).len();
            waiting.extend(below.remove(&Some(node)).unwrap_or_default());
        }
    }

    let mut page = Page { total: 0, rows: Vec::new() };
    for block in 0..look.blocks() {
        let rows = roots(block).count_ones() as usize + hanging.get(&block).unwrap_or(&0);
        page.total += rows;
        if rows <= offset {
            offset -= rows;
            continue;
        }
        let own = ones(roots(block)).filter_map(|bit| look.entity(block * 64 + bit));
        let mut levels: Vec<Box<dyn Iterator<Item = Entity>>> = vec![Box::new(own)];
        while let (true, Some(level)) = (page.rows.len() < limit, levels.last_mut()) {
            let Some(node) = level.next() else {
                levels.pop();
                continue;
            };
            let open = seen.contains(&node);
            if offset == 0 {
                let (depth, children) = (levels.len() - 1, children(node).len());
                page.rows.push(Node { row: Row::new(scene, node, &[]), depth, children, open });
            }
            offset = offset.saturating_sub(1);
            if open {
                levels.push(Box::new(children(node)));
            }
        }
    }
    reply(&page)
}
