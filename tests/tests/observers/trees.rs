//! Places among siblings, and clones of subtrees.

use crate::support::{Log, panic_of, take_log};
use ecs::prelude::*;
use ecs::{DeltaReader, Error, On};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(split)]
struct Spot(u32, u32);
#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Name(String);
#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Aims(u32);

impl Clone for Name {
    fn clone(&self) -> Self {
        assert!(self.0 != "unique", "there is only one");
        Self(self.0.clone())
    }
}

#[system]
fn survey(
    new: On<Added<Spot>>,
    spots: Query<ecs::Copied<Spot>>,
    tree: Relations<ChildOf>,
    mut log: ResMut<Vec<(u32, usize)>>,
) {
    log.push((spots.get(new.entity()).unwrap().0, tree.descendants(new.entity()).count()));
}

#[system]
fn watch(mut added: AddedEdges<ChildOf>, mut removed: RemovedEdges<ChildOf>, mut log: ResMut<Log<usize>>) {
    log.0.extend([added.read().count(), removed.read().count()]);
}

/// A library's system, which cannot name the world.
#[system]
fn multiply<W: ecs::CloneEntities>(original: Entity, #[read] _: &Name, mut commands: Commands<W>) {
    commands.spawn_clone(original, ());
}

schedule! { Watch { stage update { watch } } Multiply { stage update { multiply } } }
world! {
    struct Scene {
        components: [Spot, Name],
        resources: [Vec<(u32, usize)>],
        relations: [Aims, ChildOf],
        observers: [survey],
        schedules: [Multiply],
    }
}
world! { struct Watched { resources: [Log<usize>], relations: [ChildOf], schedules: [Watch] } }

fn children(world: &(impl World + ecs::HasRelation<ChildOf>), parent: Entity) -> Vec<Entity> {
    world.relations::<ChildOf>().sources(parent).map(|it| it.0).collect()
}

#[test]
fn places_among_siblings_follow_a_list_also_in_replicas_and_saves() {
    let (mut scene, mut replica, mut reader) = (Scene::default(), Scene::default(), DeltaReader::default());
    let (parents, nodes) = (scene.spawn_batch([(); 2]), scene.spawn_batch([(); 40]));
    let (mut lists, mut seed) = ([Vec::new(), Vec::new()], 1_u64);
    let mut below = |end: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % end
    };
    for _ in 0..300 {
        let (parent, position, child) = (below(2), below(25), nodes[below(40)]);
        scene.place_child(parents[parent], position, child).unwrap();
        lists.iter_mut().for_each(|list| list.retain(|&it| it != child));
        lists[parent].insert(position.min(lists[parent].len()), child);
        replica.apply_delta(&scene.delta(&mut reader)).unwrap();
        assert_eq!([0, 1].map(|at| children(&scene, parents[at])), lists);
        assert_eq!([0, 1].map(|at| children(&replica, parents[at])), lists);
    }
    let mut loaded = Scene::default();
    loaded.load(serde_json::to_value(scene.save()).unwrap()).unwrap();
    assert_eq!([0, 1].map(|at| children(&loaded, parents[at])), lists);
    assert!(matches!(scene.place_child(lists[0][0], 0, parents[0]), Err(Error::Cycle { .. })));
}

#[test]
fn a_new_place_under_the_same_parent_is_no_new_edge() {
    let mut scene = Watched::default();
    let parent = scene.spawn(());
    let [a, b] = [(); 2].map(|()| scene.spawn_child(parent, ()).unwrap());
    scene.place_child(parent, 0, b).unwrap();
    scene.run::<Watch>();
    assert_eq!((children(&scene, parent), take_log(&mut scene)), (vec![b, a], vec![2_usize, 0]));
}

#[test]
fn a_clone_has_the_subtree_and_its_edges_lead_to_the_copies() {
    let mut scene = Scene::default();
    let [army, foe] = [(); 2].map(|()| scene.spawn(()));
    let tank = scene.spawn_child(army, (Spot(1, 1), Name("tank".into()))).unwrap();
    let [turret, driver] = ["turret", "driver"].map(|name| scene.spawn_child(tank, Name(name.into())).unwrap());
    scene.spawn_child(turret, Spot(2, 2)).unwrap();
    for (source, target) in [(turret, foe), (driver, turret), (foe, tank)] {
        scene.relate(source, target, Aims(7)).unwrap();
    }
    scene.resource_mut::<Vec<(u32, usize)>>().clear();

    let copy = scene.spawn_clone(tank, (Spot(5, 5), None::<Name>)).unwrap();
    assert_eq!(scene.resource::<Vec<(u32, usize)>>(), &[(5, 3), (2, 0)]);
    assert_eq!((scene.len(), children(&scene, army), scene.copied(tank)), (10, vec![tank, copy], Some(Spot(1, 1))));
    let (parts, aims) = (children(&scene, copy), scene.relations::<Aims>());
    assert!(
        [copy, parts[0], parts[1]].iter().map(|&it| &scene.get::<Name>(it).unwrap().0).eq(["tank", "turret", "driver"])
    );
    assert_eq!(
        (aims.get(parts[0], foe), aims.get(parts[1], parts[0]), aims.len()),
        (Some(&Aims(7)), Some(&Aims(7)), 5)
    );

    scene.despawn(tank).unwrap();
    assert_eq!(scene.len(), 6);
    assert!(matches!(scene.spawn_clone(tank, ()), Err(Error::Dead { .. })));
}

#[test]
fn a_library_can_clone() {
    let mut scene = Scene::default();
    scene.spawn(Name("sheep".into()));
    (0..3).for_each(|_| scene.run::<Multiply>());
    assert_eq!(scene.query::<&Name>().count(), 8);
}

#[test]
fn a_deep_tree_is_cloned_without_recursion() {
    let mut scene = Scene::default();
    let root = scene.spawn(());
    (0..20_000).fold(root, |parent, _| scene.spawn_child(parent, ()).unwrap());
    let copy = scene.spawn_clone(root, ()).unwrap();
    assert_eq!(scene.relations::<ChildOf>().descendants(copy).count(), 20_000);
}

#[test]
fn a_panic_in_clone_leaves_no_copy() {
    let mut scene = Scene::default();
    let root = scene.spawn((Spot(0, 0), Name("common".into())));
    scene.spawn_child(root, Name("unique".into())).unwrap();
    assert_eq!(panic_of(|| _ = scene.spawn_clone(root, ())), "there is only one");
    assert_eq!((scene.len(), scene.query::<&Name>().count(), scene.resource::<Vec<(u32, usize)>>().len()), (2, 2, 1));
}

#[test]
fn the_copy_of_a_disabled_prefab_is_enabled() {
    let mut scene = Scene::default();
    let prefab = scene.spawn(Name("tower".into()));
    scene.disable(prefab).unwrap();
    let copy = scene.spawn_clone(prefab, ()).unwrap();
    assert!(scene.query_filtered::<Entity, With<Name>>().iter().eq([copy]));
}
