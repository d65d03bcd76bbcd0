use crate::lab::{self, Health, Tick};
use crate::{Bench, each, named};
use ecs::prelude::*;
use serde_json::{Value, json};

#[test]
fn a_query_finds_by_id_by_presence_and_by_value() {
    let (mut bench, all) = Bench::lab();
    bench.turns(5);
    bench.world.disable(all[3]).unwrap();
    for (query, total) in [
        ("", 1028),
        ("1", 1),
        ("1v1, 2 4000000000", 2),
        ("1v2", 0),
        ("position !velocity", 1024),
        ("Cargo ! Name", 16),
        ("Disabled", 1),
        ("Incoming<ChildOf> Outgoing<ChildOf>", 1),
        ("Position.x >= 10", 2),
        ("Position.y<10 Position.x=0", 10),
        ("Position = 15", 2),
        ("Position.x != 0", 3),
        ("Health<100", 1),
        ("Health.0 <= 99.5", 1),
        ("Cargo.31 == 0", 16),
        ("Name=Bob", 1),
        ("Name = \"bob\"", 0),
        ("Name~\"IMG SRC\"", 1),
    ] {
        assert_eq!(bench.find(query, 0)["total"], total, "{query}");
    }
    let page = bench.find("Position.y >= 100", 900);
    assert_eq!(each(&page["rows"], "id"), json!(all[1004..]));
    assert_eq!(page["rows"][0]["values"], json!([{"name": "Position", "value": {"x": 0.0, "y": 1000.0}}]));
    assert_eq!(bench.find("Position.z > 0", 0)["warning"], "no value has the part `Position.z`");
    assert_eq!(bench.find("Position.y < 0", 0)["warning"], Value::Null);
}

#[test]
fn a_bad_request_is_told_why() {
    let mut bench = Bench::lab().0;
    for (query, phrase) in [
        ("Helth", "`Lab` lists no component `Helth`"),
        ("Namé", "no component `Namé`"),
        ("12x", "`12x` is not an id"),
        ("Position.x", "compare `Position.x` with a value"),
        ("Health <", "a value must follow `<`"),
        ("Name = \"open", "is not a whole string"),
        ("!", "a component must follow"),
        ("= 3", "expected a component or an id at `= 3`"),
        (&"Name ".repeat(65), "at most 64 terms"),
    ] {
        bench.refuses(json!({"find": {"query": query}}), phrase);
    }
    bench.refuses("", "bad request");
    bench.refuses(json!({"explode": {}}), "unknown variant `explode`");
    bench.refuses(json!({"find": {"quarry": ""}}), "unknown field `quarry`");
    bench.refuses(json!({"find": {"limit": 1001}}), "at most 1000");
    bench.refuses(json!({"entity": {"id": "7"}}), "an entity id such as");
    bench.refuses(json!({"tree": {"relation": "Likes"}}), "makes no tree");
    bench.refuses(json!({"find": {"query": " ".repeat(1 << 20)}}), "longer than 1 MiB");
}

#[test]
fn every_page_of_a_tree_is_a_piece_of_its_walk() {
    world! { struct Wood { include: [ecs::Hierarchy] } }
    let mut wood = Wood::default();
    let nodes = wood.spawn_batch((0..400).map(|_| ()));
    for child in (70..400).filter(|child| child % 11 != 0) {
        wood.relate(nodes[child], nodes[child * 7919 % 401 % child], ChildOf).unwrap();
    }
    let open: Vec<_> = nodes.iter().copied().filter(|node| node.index() % 4 != 1).collect();
    let edges = wood.relations::<ChildOf>();
    let roots = nodes.iter().rev().filter(|&&it| edges.target(it).is_none() && edges.sources(it).len() > 0);
    let (mut waiting, mut walk): (Vec<_>, _) = (roots.map(|&root| (root, 0)).collect(), Vec::new());
    while let Some((node, depth)) = waiting.pop() {
        walk.push((node, depth));
        let children: Vec<_> = edges.sources(node).filter(|_| open.contains(&node)).collect();
        waiting.extend(children.into_iter().rev().map(|(child, _)| (child, depth + 1)));
    }
    assert!(walk.iter().any(|it| it.1 > 2));

    let mut bench = Bench::new(wood);
    for offset in (0..walk.len() + 20).step_by(13) {
        let page = bench.ask(json!({"tree": {"relation": "ChildOf", "open": open, "offset": offset, "limit": 17}}));
        let (ids, depths): (Vec<_>, Vec<_>) = walk.iter().copied().skip(offset).take(17).unzip();
        assert_eq!(page["total"], walk.len());
        assert_eq!((each(&page["rows"], "id"), each(&page["rows"], "depth")), (json!(ids), json!(depths)));
    }
}

#[test]
fn an_entity_has_its_components_and_edges() {
    let (mut bench, all) = Bench::lab();
    bench.turns(7);
    assert_eq!(bench.component(all[0], "Health"), json!({"name": "Health", "value": 99, "stamp": 5}));
    let edges = bench.ask(json!({"entity": {"id": all[0]}}))["edges"].take();
    assert_eq!(
        (each(&edges, "relation"), each(&edges, "outgoing")),
        (json!(["Likes", "ChildOf"]), json!([true, false]))
    );
    assert_eq!(edges[0]["ends"], json!([{"id": all[2], "label": "Cy", "value": 7}]));
    for id in ["0v2", "4000000000v1"] {
        let dead = bench.ask(json!({"entity": {"id": id}}));
        assert_eq!((&dead["alive"], &dead["components"], &dead["edges"]), (&json!(false), &json!([]), &json!([])));
    }
}

#[test]
fn events_show_even_if_nothing_reads_them() {
    let mut bench = Bench::lab().0;
    bench.turns(5);
    bench.inspector.update(&mut bench.world);
    (0..20).for_each(|left| bench.world.send(lab::Hurt { left }));
    bench.turns(1);
    let ticks = named(&bench.ask(json!({"events": {}})), "Hurt")["ticks"].take();
    assert_eq!((each(&ticks, "tick"), each(&ticks, "count")), (json!([6, 5, 1]), json!([20, 1, 3])));
    assert_eq!(ticks[1]["values"], json!([{"value": {"left": 99}}]));
}

#[test]
fn a_profile_counts_what_each_system_meets() {
    let (mut bench, all) = Bench::lab();
    bench.world.insert(all[1], lab::Frozen).unwrap();
    bench.world.disable(all[2]).unwrap();
    bench.turns(5);
    let schedules = bench.ask(json!({"world": {}}))["schedules"].take();
    let mut series = |schedule: usize, name: &str| {
        let at = schedules[schedule]["systems"].as_array().unwrap().iter().position(|it| it["name"] == name).unwrap();
        bench.ask(json!({"profile": {"system": [schedule, at]}}))["series"].take()
    };
    assert_eq!(series(0, "slow")["writable"], json!([2; 5].to_vec()));
    assert_eq!(series(0, "advance")["matches"], json!([1; 5].to_vec()));
    assert_eq!(series(0, "cry")["changes"], json!([2, 0, 0, 0, 1]));
    for (schedule, name, first) in [(0, "advance", 0), (0, "sting", 4), (1, "wound", 4)] {
        let nanos = series(schedule, name)["nanos"].take();
        assert_eq!(nanos.as_array().unwrap().iter().position(|it| it.as_u64() > Some(0)), Some(first), "{name}");
    }
}

#[test]
fn the_timeline_has_the_threads_that_help_a_loop() {
    use std::time::Duration;
    #[derive(Component)]
    struct Load;
    #[system(parallel)]
    fn toil(entity: Entity, #[read] _: &Load) {
        if entity.index().is_multiple_of(64) {
            std::thread::sleep(Duration::from_micros(200));
        }
    }
    schedule! { Work { stage all { toil } } }
    world! { struct Mill { components: [Load], schedules: [Work] } }

    let mut bench = Bench::new(Mill::default());
    bench.world.spawn_batch((0..64 * 64).map(|_| Load));
    let is_shared = (0..200).any(|_| {
        bench.world.run::<Work>();
        let threads = each(&bench.ask(json!({"profile": {}}))["timeline"], "thread");
        threads.as_array().unwrap().iter().any(|it| it != 0)
    });
    assert!(is_shared || std::thread::available_parallelism().unwrap().get() == 1);
}

#[test]
fn memory_comes_with_the_hint_that_fits() {
    #[derive(Component, Clone, Copy)]
    struct Part<const N: usize>(u32);
    #[derive(Component)]
    struct Bulk<const N: usize>(#[expect(dead_code, reason = "it takes room")] [u8; 128]);
    #[system]
    fn touch<const N: usize>(#[write] part: &mut Part<N>) {
        part.0 += 1;
    }
    schedule! { Work { stage all { touch::<1>, touch::<2>, touch::<16> } } }
    world! { struct Shop { components: [Part<1>, Part<2>, Part<16>, Bulk<12>, Bulk<4>], schedules: [Work] } }

    let mut shop = Shop::default();
    let all = shop.spawn_batch((0..6400).map(|_| Part::<1>(0)));
    shop.insert_batch(all.iter().step_by(2).map(|&it| (it, Part::<2>(0)))).unwrap();
    shop.insert_batch(all.iter().step_by(16).map(|&it| (it, (Part::<16>(0), Bulk::<4>([0; 128]))))).unwrap();
    shop.insert_batch(all.iter().filter(|it| it.index() % 64 < 12).map(|&it| (it, Bulk::<12>([0; 128])))).unwrap();
    let components = Bench::new(shop).ask(json!({"memory": {}}))["components"].take();
    assert_eq!(each(&components, "occupancy"), json!([1.0, 0.5, 0.0625, 0.1875, 0.0625]));
    let codes = json!([null, "#[component(split)]", "groups: [(Part<16>,)]", "groups: [(Bulk<12>,)]", null]);
    assert_eq!(each(&each(&components, "hint"), "code"), codes);
}

#[test]
fn reading_changes_no_checksum() {
    let (mut bench, all) = Bench::lab();
    let mut alone = lab::lab().0;
    let requests = [
        json!({"world": {}}),
        json!({"status": {}}),
        json!({"find": {"query": "Health > 0 Position.x > 1"}}),
        json!({"tree": {"relation": "ChildOf", "open": all[..2]}}),
        json!({"entity": {"id": all[0]}}),
        json!({"resources": {}}),
        json!({"events": {}}),
        json!({"profile": {}}),
        json!({"memory": {}}),
        json!({"changes": {"entity": all[0], "component": "Health"}}),
        json!({"save": {}}),
    ];
    for tick in 0..12 {
        for request in &requests {
            // A read between two writes must not give the second a version of its own.
            [&mut bench.world, &mut alone].into_iter().for_each(|it| it.set(all[1], Health(tick)).unwrap());
            bench.ask(request.clone());
        }
        bench.turns(1);
        alone.run::<Tick>();
        assert_eq!(bench.world.checksum(), alone.checksum());
    }
}
