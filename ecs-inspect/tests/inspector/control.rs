use crate::lab::{self, Frozen, Health, Phase, Position, Tally};
use crate::{Bench, each};
use ecs::prelude::*;
use ecs_inspect::Inspector;
use serde_json::json;

#[test]
fn nothing_but_reading_is_allowed_by_default() {
    let (world, all) = lab::lab();
    let (entity, before) = (all[0], world.checksum());
    let mut bench = Bench { world, inspector: Inspector::new() };
    for (request, call) in [
        (json!({"set": {"entity": entity, "component": "Health", "value": 1}}), "with_control"),
        (json!({"set_resource": {"resource": "Phase", "value": "Night"}}), "with_control"),
        (json!({"insert": {"entity": entity, "component": "Frozen"}}), "with_control"),
        (json!({"remove": {"entity": entity, "component": "Health"}}), "with_control"),
        (json!({"despawn": {"entity": entity}}), "with_control"),
        (json!({"pause": {}}), "with_control"),
        (json!({"step": {"by": 1}}), "with_control"),
        (json!({"seek": {"tick": 0}}), "with_control"),
        (json!({"changes": {"entity": entity, "component": "Health"}}), "with_history"),
        (json!({"save": {}}), "with_saves"),
        (json!({"compare": {"saves": ["", ""]}}), "with_saves"),
    ] {
        bench.refuses(request, call);
    }
    assert!(bench.inspector.update(&mut bench.world));
    assert_eq!(bench.world.checksum(), before);
}

#[test]
fn edits_are_the_calls_of_the_world() {
    let (mut bench, all) = Bench::lab();
    let mut twin = lab::lab().0;
    bench.ask(json!({"set": {"entity": all[0], "component": "Position", "path": ["y"], "value": 2.5}}));
    twin.set(all[0], Position { x: 0.0, y: 2.5 }).unwrap();
    bench.ask(json!({"insert": {"entity": all[0], "component": "Frozen"}}));
    twin.insert(all[0], Frozen).unwrap();
    bench.ask(json!({"insert": {"entity": all[3], "component": "Health", "value": 9}}));
    twin.insert(all[3], Health(9)).unwrap();
    bench.ask(json!({"insert": {"entity": all[4], "component": "Disabled"}}));
    twin.disable(all[4]).unwrap();
    bench.ask(json!({"remove": {"entity": all[0], "component": "Health"}}));
    twin.remove::<Health>(all[0]).unwrap();
    bench.ask(json!({"despawn": {"entity": all[1]}}));
    twin.despawn(all[1]).unwrap();
    bench.ask(json!({"set_resource": {"resource": "Tally", "path": ["wounds"], "value": 40}}));
    twin.resource_mut::<Tally>().wounds = 40;
    bench.ask(json!({"set_resource": {"resource": "Phase", "value": "Night"}}));
    twin.set_state(Phase::Night);
    assert_eq!(bench.world.diff(&twin), None);
}

#[test]
fn a_bad_edit_changes_nothing() {
    let (mut bench, all) = Bench::lab();
    let before = bench.world.checksum();
    for (entity, component, path, value, phrase) in [
        ("0v1", "Health", "[]", "256", "that is no `Health`: invalid value: integer `256`, expected u8"),
        ("0v1", "Health", "[]", "\"full\"", "invalid type: string"),
        ("0v1", "Position", "[]", r#"{"x": 1}"#, "missing field `y`"),
        ("0v1", "Position", r#"["z"]"#, "1", "has no part `z`"),
        ("0v1", "Position", r#"["x"]"#, "1e39", "too large for an `f32`"),
        ("0v1", "Position", r#"["x"]"#, "1e999", "out of range"),
        ("0v1", "Position", "[]", r#"{"$packed": [1]}"#, "that is no `Position`"),
        ("0v1", "Position", "[]", &format!("{}{}", "[".repeat(5000), "]".repeat(5000)), "recursion limit"),
        ("0v1", "Frozen", "[]", "null", "entity 0v1 has no `Frozen`"),
        ("0v1", "Outgoing<Likes>", "[]", "null", "lists no component"),
        ("0v2", "Health", "[]", "1", "entity 0v2 is not alive"),
    ] {
        let fields = format!(r#""entity": "{entity}", "component": "{component}", "path": {path}, "value": {value}"#);
        bench.refuses(format!(r#"{{"set": {{{fields}}}}}"#), phrase);
    }
    bench.refuses(json!({"insert": {"entity": all[3], "component": "Health"}}), "not `Default`, so give a value");
    bench.refuses(json!({"set_resource": {"resource": "Phase", "value": "Noon"}}), "unknown variant `Noon`");
    bench.refuses(json!({"despawn": {"entity": "0v2"}}), "0v2");
    bench.refuses(json!({"seek": {"tick": 9}}), "tick 9 is not recorded");
    bench.refuses(json!({"step": {"by": -1}}), "no earlier tick is recorded");
    assert_eq!(bench.world.checksum(), before);
    assert_eq!(bench.ask(json!({"status": {}}))["paused"], false);
}

#[test]
fn a_pause_holds_the_game_until_a_step() {
    let mut bench = Bench::lab().0;
    for (request, tick) in [(json!({"pause": {}}), 0), (json!({"step": {"by": 2}}), 2), (json!({"resume": {}}), 7)] {
        bench.ask(request);
        bench.turns(5);
        assert_eq!(bench.world.current_tick(), tick);
    }
    assert_eq!(bench.ask(json!({"pause": {}}))["ignores_pause"], false);
    bench.turns(1);
    bench.world.run::<lab::Tick>();
    assert_eq!(bench.ask(json!({"status": {}}))["ignores_pause"], true);
}

#[test]
fn stepping_back_and_on_again_repeats_the_game() {
    let mut bench = Bench::lab().0;
    let mut sums = vec![bench.world.checksum()];
    for _ in 0..30 {
        bench.turns(1);
        sums.push(bench.world.checksum());
    }
    for (by, tick) in [(-1, 29), (-4, 25), (2, 27), (-100, 11), (3, 14)] {
        let status = bench.ask(json!({"step": {"by": by}}));
        bench.turns(2);
        assert_eq!((bench.world.checksum(), &status["recorded"]), (sums[tick], &json!(Vec::from_iter(11..=30))));
    }
    bench.ask(json!({"resume": {}}));
    bench.turns(3);
    assert_eq!(bench.world.checksum(), sums[17]);
    assert_eq!(bench.ask(json!({"status": {}}))["recorded"], json!(Vec::from_iter(11..=17)));
    assert_eq!(bench.ask(json!({"profile": {}}))["ticks"], json!(Vec::from_iter(1..=17)));
}

#[test]
fn the_history_has_the_ticks_at_which_a_value_changed() {
    let (mut bench, all) = Bench::lab();
    let request = json!({"changes": {"entity": all[0], "component": "Health"}});
    bench.turns(16);
    let changes = bench.ask(request.clone());
    assert_eq!((each(&changes, "tick"), each(&changes, "value")), (json!([0, 5, 10, 15]), json!([100, 99, 98, 97])));

    // An edit in the past replaces what came after it.
    bench.ask(json!({"seek": {"tick": 7}}));
    bench.ask(json!({"remove": {"entity": all[0], "component": "Health"}}));
    let changes = bench.ask(request);
    assert_eq!((each(&changes, "tick"), each(&changes, "present")), (json!([0, 5, 7]), json!([true, true, false])));
}

#[test]
fn the_inspector_follows_a_game_that_replaces_its_world() {
    let mut bench = Bench::lab().0;
    bench.turns(9);
    bench.world = lab::lab().0;
    bench.turns(2);
    assert_eq!(bench.ask(json!({"status": {}}))["recorded"], json!([0, 1, 2]));
    assert_ne!(bench.ask(json!({"profile": {}}))["timeline"], json!([]));
}

#[test]
fn a_pause_ends_when_nobody_is_left() {
    let mut bench = Bench::lab().0;
    bench.turns(3);
    bench.ask(json!({"pause": {}}));
    let has_resumed = (0..600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        bench.inspector.update(&mut bench.world)
    });
    assert!(has_resumed);
    bench.turns(3);
    assert_eq!(bench.ask(json!({"status": {}}))["recorded"], json!([6]));
}
