//! The limit on the memory that saves and deltas may ask for.

use crate::formats::{FORMATS, Format};
use crate::heap::allocated;
use crate::sim::*;
use ecs::prelude::*;
use ecs::{Delta, DeltaReader, LoadError};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const PAST_THE_LIMIT: &str = "raise that with `set_load_allowance`";

/// Large in memory, and small in a save.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Cargo(Option<[[u64; 32]; 8]>);

/// No entity has one, so in a `Dock` each `Cargo` stays outside its group, in a block that cannot be thin.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Crane;

world! { struct Port { components: [Cargo, Crane], include: [Units] } }
world! {
    struct Dock {
        components: [Cargo, Crane],
        include: [Units],
        groups: [(Body, Speed), (Cargo, Crane)],
        sectors: [(Health, Label)],
    }
}

/// A delta of format 1 that reaches `blocks` further, with these sections.
fn forged(number: u64, blocks: usize, spawned: &[String], mut sections: Value) -> Delta<Dock> {
    sections["delta"] = json!(1);
    sections["entities"] =
        json!({ "number": number, "tick": 0, "new_blocks": vec![0; blocks], "spawned": spawned, "despawned": [] });
    serde_json::from_value(sections).unwrap()
}

fn added(entries: Value) -> Value {
    json!({ "added": entries, "changed": [], "removed": [] })
}

fn assert_refused(attempt: impl FnOnce(&mut Dock) -> Result<(), LoadError>, most: usize) {
    let (mut dock, mut result) = (Dock::default(), Ok(()));
    assert!(allocated(|| result = attempt(&mut dock)) < most);
    assert!(result.unwrap_err().to_string().ends_with(PAST_THE_LIMIT));
    assert_eq!(dock.checksum(), Dock::default().checksum());
}

#[test]
fn a_small_delta_cannot_fill_any_table() {
    let [a, b] = ["3839998v1", "3839999v1"].map(String::from);
    for sections in [
        json!({ "relation:ChildOf": added(json!([[[a, b], null]])) }),
        json!({ "component:Body": added(json!([[a, unit(0).0]])) }),
        json!({ "component:Body": { "added": [], "changed": [[a, unit(0).0]], "removed": [] } }),
        json!({ "component:Health": added(json!([[a, 1]])), "component:Speed": added(json!([[a, 1.0]])) }),
    ] {
        let delta = forged(0, 60_000, &[a.clone(), b.clone()], sections);
        assert_refused(|dock| dock.apply_delta(&delta), 1 << 16);
    }
    let old = forged(0, 60_000, &["3839999v2".into()], json!({}));
    assert_refused(|dock| dock.apply_delta(&old), 1 << 16);
}

#[test]
fn small_deltas_cannot_add_up_to_more() {
    let (mut dock, mut accepted) = (Dock::default(), 0);
    let error = loop {
        let id = format!("{}v1", accepted * 64);
        let sections = json!({ "component:Cargo": added(json!([[id, null]])) });
        match dock.apply_delta(&forged(accepted, 1, &[id], sections)) {
            Ok(()) if accepted < 1000 => accepted += 1,
            other => break other.unwrap_err(),
        }
    };
    assert!(error.to_string().ends_with(PAST_THE_LIMIT) && accepted > 100);
    assert!(dock.memory().bytes < 17 << 20);
}

#[test]
fn a_small_save_cannot_fill_a_table_unless_it_is_allowed_to() {
    let block = |alive: &[u8]| json!({ "kind": 0, "alive": alive, "reserved": [], "generations": [] });
    let mut blocks = vec![block(&[]); 9_999];
    blocks.push(block(&[0, 1]));
    let unread = json!({ "readers": [], "items": [] });
    let history = json!({ "parts": 0, "versions": [], "stamps": [] });
    for (key, section) in [
        ("relation:Hates", json!({ "edges": [["639936v1", "639937v1", 1]], "added": unread, "removed": unread })),
        (
            "component:Body",
            json!({ "values": [[639_936, unit(0).0]], "history": history, "observers": [], "removed": unread }),
        ),
    ] {
        let entities = json!({ "floor": 1, "kinds": [[]], "blocks": blocks });
        let save = json!({ "format": 1, "tick": 0, "groups": [], "entities": entities, key: section });
        assert_refused(|dock| dock.load(&save), 16 << 20);

        let mut dock = Dock::default();
        dock.set_load_allowance(100 << 20);
        (0..2).for_each(|_| dock.load(&save).unwrap());
        assert_eq!(dock.len(), 2);
    }
}

/// A world in which one entity in 64 is left of many, with all that is costly.
fn thinned() -> Port {
    let mut port = Port::default();
    let all = port.spawn_batch((0..20_000).map(|_| ()));
    all.iter().filter(|it| it.index() % 64 != 0).for_each(|&it| port.despawn(it).unwrap());
    for &entity in all.iter().step_by(64) {
        port.insert(entity, (unit(1), Cargo(None))).unwrap();
        port.relate(entity, all[0], Hates(1)).unwrap();
    }
    port
}

#[test]
fn a_real_save_pays_for_its_memory_in_any_layout() {
    let port = thinned();
    for format in FORMATS {
        assert_eq!(listing(&format.reload::<Dock>(&port)), listing(&port));
    }
    let mut unpaid = serde_json::to_value(port.save()).unwrap();
    unpaid.as_object_mut().unwrap().remove("padding").unwrap();
    assert_refused(|dock| dock.load(&unpaid), 16 << 20);
}

#[test]
fn real_deltas_pay_for_their_memory_once_and_in_any_layout() {
    let (mut port, mut dock, mut reader) = (thinned(), Dock::default(), DeltaReader::default());
    let last = port.query::<Entity>().iter().max().unwrap();
    let sizes = [0, 1, 2].map(|round| {
        let packet = Format::Postcard.write(&port.delta(&mut reader));
        dock.apply_delta(&Format::Postcard.read(&packet).unwrap()).unwrap();
        assert_eq!(listing(&dock), listing(&port));
        port.insert(last, Label(round.to_string())).unwrap();
        packet.len()
    });
    assert!(dock.memory().bytes > 32 << 20);
    assert!(sizes[0] > sizes[1] && sizes[1] > 500 && sizes[2] < 200, "{sizes:?}");
}
