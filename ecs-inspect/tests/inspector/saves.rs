use crate::lab::{self, Health, Lab, Likes, Tally};
use crate::{Bench, each};
use base64::prelude::{BASE64_STANDARD, Engine};
use ecs::prelude::*;
use serde_json::{Value, json};

fn compare(saves: [&[u8]; 2]) -> Value {
    json!({"compare": {"saves": saves.map(|bytes| BASE64_STANDARD.encode(bytes))}})
}

fn text(lab: &Lab) -> String {
    serde_json::to_string_pretty(&lab.save()).unwrap()
}

#[test]
fn a_comparison_lists_each_kind_of_difference() {
    let (mut bench, all) = Bench::lab();
    let mut other = bench.world.clone();
    other.set(all[1], Health(3)).unwrap();
    other.relate(all[0], all[2], Likes(8)).unwrap();
    other.resource_mut::<Tally>().nights = 1;
    all[500..650].iter().for_each(|&entity| other.despawn(entity).unwrap());

    let report = bench.ask(compare([text(&bench.world).as_bytes(), &postcard::to_allocvec(&other.save()).unwrap()]));
    assert_eq!(report["first"], "the worlds differ in the component `Health` of entity 1v1");
    let sections = &report["sections"];
    assert_eq!(each(sections, "name"), json!(["", "Health", "Likes", "Tally"]));
    assert_eq!(each(sections, "total"), json!([150, 1, 1, 1]));
    assert_eq!(sections[0]["rows"][1], json!({"entity": all[501], "values": [{"value": ["Position"]}, null]}));
    assert_eq!(sections[1]["rows"], json!([{"entity": all[1], "values": [{"value": 100}, {"value": 3}]}]));
    assert_eq!(each(&sections[2]["rows"][0]["values"], "value"), json!([{"2v1": 7}, {"2v1": 8}]));
}

#[test]
fn a_save_is_the_same_however_it_was_stored() {
    let mut bench = Bench::lab().0;
    bench.turns(3);
    let [packed, json] = ["postcard", "json"].map(|format| {
        BASE64_STANDARD.decode(bench.ask(json!({"save": {"format": format}}))["save"].as_str().unwrap()).unwrap()
    });
    let windows = format!("\u{FEFF}{}\r\n", text(&bench.world).replace('\n', "\r\n"));
    let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for other in [&json, windows.as_bytes(), &wide] {
        let report = bench.ask(compare([&packed, other]));
        assert_eq!(report, json!({"ticks": [3, 3], "entities": [1028, 1028], "first": null, "sections": []}));
    }
}

#[test]
fn the_order_of_a_hash_set_is_no_difference() {
    world! { struct Bag { resources: [std::collections::HashSet<u32>] } }
    let mut world = Bag::default();
    world.resource_mut::<std::collections::HashSet<u32>>().extend(0..100);
    let save = serde_json::to_vec(&world.save()).unwrap();
    let mut bench = Bench { world, inspector: ecs_inspect::Inspector::new().with_saves() };
    assert_eq!(bench.ask(compare([&save, &save]))["sections"], json!([]));
}

#[test]
fn a_file_that_is_no_save_is_named() {
    let mut bench = Bench::lab().0;
    let good = text(&lab::lab().0);
    for (bad, phrase) in [
        ("", "the file is empty"),
        (&good[..good.len() / 2], "as JSON"),
        (&format!("{good}{good}"), "trailing characters"),
        (&good.replace("component:Name", "component:Title"), "`component:Title`"),
        ("id,name\n1,Ada\n", "it is not a JSON object, and as postcard"),
    ] {
        bench.refuses(compare([good.as_bytes(), bad.as_bytes()]), phrase);
        bench.refuses(compare([bad.as_bytes(), good.as_bytes()]), "the first save cannot be read");
    }
}
