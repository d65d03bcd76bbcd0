//! Saves that must not load.

use crate::formats::Format;
use crate::heap::allocated;
use crate::saves::FIXTURES;
use crate::sim::*;
use ecs::LoadError;
use ecs::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The error for a save, which must leave a running world as it was and take little memory.
fn refusal(format: Format, bytes: &[u8]) -> LoadError {
    let mut world = played::<Packed>(3, 1);
    let (before, mut result) = (world.checksum(), Ok(()));
    assert!(allocated(|| result = format.load(&mut world, bytes)) < 4 << 20);
    assert_eq!(world.checksum(), before);
    result.unwrap_err()
}

/// The message for the JSON fixture with the value at `pointer` replaced.
fn with(pointer: &str, value: Value) -> String {
    let mut save: Value = Format::Json.read(FIXTURES[1].1).unwrap();
    *save.pointer_mut(pointer).unwrap_or_else(|| panic!("no {pointer}")) = value;
    refusal(Format::Json, &Format::Json.write(&save)).to_string()
}

#[track_caller]
fn says(pointer: &str, value: Value, expected: &str) {
    let (message, section) = (with(pointer, value), pointer.split('/').nth(1).unwrap());
    assert!(message.contains(expected) && message.contains(section), "{pointer}: {message}");
}

#[test]
fn a_save_that_is_cut_short_anywhere_is_refused() {
    for (format, bytes) in FIXTURES {
        for len in (0..bytes.trim_ascii_end().len()).rev().step_by(13) {
            assert!(matches!(refusal(format, &bytes[..len]), LoadError::Malformed { .. }), "{format:?} at {len}");
        }
    }
}

#[test]
fn a_later_format_is_named() {
    assert_eq!(with("/format", json!(3)), "the data has format 3, but this release reads formats 1 to 2");
    let later = [b"\x09\x06format\x07".as_slice(), b"anything at all"].concat();
    assert!(matches!(refusal(Format::Postcard, &later), LoadError::Version { found: 7, .. }));
}

#[test]
fn data_that_is_no_save_is_refused() {
    let message = |text: &str| refusal(Format::Json, text.as_bytes()).to_string();
    assert_eq!(message(r#"{"volume": 3}"#), "cannot read the data: it lacks the key `format`");
    assert!(message("[1]").contains("expected a map with the key `format`"));
    assert_eq!(message(r#"{"format": 1, "tick": 0}"#), "`entities` is inconsistent: the section is missing");
    assert_eq!(message(r#"{"format": 1, "tick": 0, "tick": 1}"#), "`tick` is inconsistent: the section is there twice");
}

#[test]
fn a_value_of_the_wrong_type_is_refused_with_its_section() {
    says("/component:Health/values/0/1", json!("full"), "invalid type: string \"full\", expected i32");
    says("/relation:Hates/edges/0/0", json!("nobody"), "expected an entity id");
    says("/local:recruiter", json!(-1), "invalid value");
}

#[test]
fn impossible_entities_are_refused() {
    says("/tick", json!(u64::MAX), "more than any world can reach");
    says("/entities/floor", json!(0), "`floor` is zero");
    says("/entities/blocks/0/alive", json!([1, 64]), "not ascending numbers below 64");
    says("/entities/blocks/0/alive", json!([1, 1]), "not ascending numbers below 64");
    says("/entities/blocks/0/kind", json!(99), "kind 99, which is not listed");
    says("/entities/blocks/0/generations", json!([1]), "1 generations instead of 64");
    says("/entities/blocks/0/generations", json!(vec![0; 64]), "more than one of alive, reserved and retired");
    says("/entities/blocks/0/reserved", json!((0..64).collect::<Vec<_>>()), "more than one of alive, reserved");
    says("/entities/kinds", json!(vec![json!([]); 8193]), "more than 8192 kinds");
}

#[test]
fn a_misspelled_component_in_a_kind_is_unknown() {
    assert!(with("/entities/kinds/0/0", json!("BODY")).starts_with("this world has no place for `component:BODY`"));
}

#[test]
fn values_and_changes_without_an_owner_are_refused() {
    says("/component:Speed/values", json!([[u32::MAX, 1.0]]), "index 4294967295 has a value, but no living entity");
    says("/component:Speed/values", json!([[1, 1.0], [1, 2.0]]), "index 1 is repeated or out of order");
    says("/component:Health/observers/0/pending", json!([4_000_000_000u32]), "index 4000000000, which has no value");
    says("/component:Health/observers/0/seen", json!([[63, 1]]), "index 63, which has no value");
    says("/component:Body/history/parts", json!(0), "its history has no parts");
    says("/groups/0/rows/0", json!(63), "the rows of (Body, Speed) are not the entities that have all of these");
    says("/groups/0/rows", json!([1]), "the rows of (Body, Speed) are not");
}

#[test]
fn edges_that_break_their_relations_rules_are_refused() {
    let edges = |ends: &[(&str, &str)]| ends.iter().map(|(source, target)| json!([source, target, null])).collect();
    let refused = |ends, expected| says("/relation:ChildOf/edges", edges(ends), expected);
    refused(&[("1v1", "1v9")], "an end of the edge from 1v1 to 1v9 is not alive");
    refused(&[("1v1", "2v1"), ("1v1", "2v1")], "the edge from 1v1 to 2v1 is there twice");
    refused(&[("1v1", "2v1"), ("1v1", "4v1")], "entity 1v1 has several targets");
    refused(&[("1v1", "1v1")], "entity 1v1 is on a cycle");
    refused(&[("1v1", "2v1"), ("2v1", "4v1"), ("4v1", "1v1")], "is on a cycle");
}

#[test]
fn streams_whose_counts_do_not_add_up_are_refused() {
    says("/event:Ping/readers", json!([]), "it has 2 items, but its readers need 0");
    says("/event:Ping/readers/0/1", json!(u64::MAX), "more than any stream can have");
    says("/event:Ping/items/1/0", json!(5), "its items are not numbered from 0");
}

#[test]
fn absurd_lengths_fail_at_once() {
    let huge = Format::Postcard.write(&(1u64 << 60));
    let section = |key: &str, start: &[u8]| {
        let bytes = [start, &huge, &[0; 40]].concat();
        refusal(Format::Postcard, &Format::Postcard.write(&(2u8, "format", 1u32, key, bytes)))
    };
    for (key, start) in
        [("entities", &[1][..]), ("entities", &[1, 0]), ("component:Burning", &[]), ("event:Ping", &[0])]
    {
        assert!(matches!(section(key, start), LoadError::Malformed { section: Some(at), .. } if at == key));
    }
    for start in [&b""[..], b"\x02", b"\x02\x06format\x01\x04tick"] {
        assert!(matches!(refusal(Format::Postcard, &[start, &huge].concat()), LoadError::Malformed { .. }));
    }
}

/// Why a section of format 2 is refused that has these shapes, of which the first is its own, and this data.
fn packed(key: &str, shapes: &[&[u8]], data: &[u8]) -> String {
    let bytes = [&Format::Postcard.write(&(0u8, 1u8, "other", shapes, 0u8)), data].concat();
    let mut sections: BTreeMap<String, Vec<u8>> = BTreeMap::new();
    let mut rest = postcard::take_from_bytes::<(u8, &str, u32)>(FIXTURES[2].1).unwrap().1;
    while let Ok(((key, bytes), after)) = postcard::take_from_bytes(rest) {
        sections.insert(key, bytes);
        rest = after;
    }
    sections.insert(key.into(), bytes);
    let mut save = Format::Postcard.write(&(sections.len() + 1, "format", 2u32));
    sections.iter().for_each(|section| save.extend(Format::Postcard.write(&section)));
    refusal(Format::Postcard, &save).to_string()
}

#[test]
fn shapes_cannot_ask_for_more_than_their_bytes_pay_for() {
    const LIST: u8 = 16;
    // The first `Body` has a field that is skipped, and is a list of the third shape.
    let skipping = |shape: &[u8], runs: Vec<u8>| {
        packed("component:Body", &[&[13, LIST], &[13, 4, 14, 19, LIST], shape], &[vec![1, 1, 0], runs].concat())
    };
    let units = skipping(&[0], [255, 2].repeat(1000));
    assert!(units.ends_with("it has more values than its size allows"), "{units}");
    let nested = skipping(&[LIST], [1, 2].repeat(100_000));
    assert!(nested.ends_with("a value is nested more than 128 deep"), "{nested}");
    assert!(packed("groups", &[&[LIST]], &[1, 9]).ends_with("a name or a shape that it lacks"));
    assert!(packed("tick", &[&[5]], &[7, 1]).ends_with("bytes are left over"));
}

#[test]
fn a_chain_of_any_depth_loads() {
    let mut game = Game::default();
    let chain = game.spawn_batch(std::iter::repeat_n((), 30_000));
    chain.windows(2).for_each(|pair| game.relate(pair[0], pair[1], ChildOf).unwrap());
    assert_eq!(Format::Postcard.reload::<Game>(&game).relations::<ChildOf>().ancestors(chain[0]).count(), 29_999);
}
