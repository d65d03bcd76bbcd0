//! A visitor is compiled for only some answers. Those written by hand still work, and the other answers are refused.

use ecs::prelude::*;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use std::fmt;

#[derive(Component, Debug, PartialEq, Serialize)]
struct Keyed {
    owned: u8,
    borrowed: u8,
    variant: u8,
    wrapped: u8,
    optional: u8,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Name {
    Variant,
}

#[derive(Deserialize)]
struct Wrapped(String);

struct KeyedVisitor;

impl<'de> Visitor<'de> for KeyedVisitor {
    type Value = Keyed;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("five numbers")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Keyed, A::Error> {
        let missing = || A::Error::custom("a field is missing");
        let (first, owned): (String, _) = map.next_entry()?.ok_or_else(missing)?;
        let (second, borrowed): (&str, _) = map.next_entry()?.ok_or_else(missing)?;
        let (Name::Variant, variant) = map.next_entry()?.ok_or_else(missing)?;
        let (Wrapped(fourth), wrapped) = map.next_entry()?.ok_or_else(missing)?;
        let (fifth, optional): (Option<String>, _) = map.next_entry()?.ok_or_else(missing)?;
        assert_eq!([&first, second, &fourth, &fifth.unwrap()], ["owned", "borrowed", "wrapped", "optional"]);
        Ok(Keyed { owned, borrowed, variant, wrapped, optional })
    }
}

impl<'de> Deserialize<'de> for Keyed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Keyed", &["owned", "borrowed", "variant", "wrapped", "optional"], KeyedVisitor)
    }
}

#[derive(Component, Debug, Serialize, Deserialize)]
struct Named {
    x: u8,
}

#[derive(Component, Debug, Serialize, Deserialize)]
struct Pair(u8, u8);

#[derive(Component, Debug, Serialize, Deserialize)]
struct Marker;

#[derive(Component, Debug, Serialize, Deserialize)]
enum Mode {
    Idle,
}

world! { struct Game { components: [Keyed, Named, Pair, Marker, Mode] } }

#[test]
fn a_visitor_may_read_the_names_of_fields_as_any_type() {
    const KEYED: Keyed = Keyed { owned: 1, borrowed: 2, variant: 3, wrapped: 4, optional: 5 };
    let (mut game, mut loaded) = (Game::default(), Game::default());
    let entity = game.spawn(KEYED);
    let bytes = postcard::to_allocvec(&game.save()).unwrap();
    loaded.load(&mut postcard::Deserializer::from_bytes(&bytes)).unwrap();
    assert_eq!(loaded.get::<Keyed>(entity), Some(&KEYED));
}

#[test]
fn a_value_of_the_wrong_form_is_refused_in_the_words_of_its_type() {
    let mut game = Game::default();
    game.spawn((Named { x: 1 }, Pair(2, 3), Marker, Mode::Idle));
    let save = serde_json::to_value(game.save()).unwrap();
    let mut refusal = |name: &str, value: Value| {
        let mut save = save.clone();
        save[format!("component:{name}")]["values"][0][1] = value;
        game.load(save).unwrap_err().to_string()
    };
    for (message, expected) in [
        (refusal("Named", json!(-4)), "invalid type: integer `-4`, expected struct Named"),
        (refusal("Named", json!("x")), "invalid type: string \"x\", expected struct Named"),
        (refusal("Pair", json!({ "x": 1 })), "invalid type: map, expected tuple struct Pair"),
        (refusal("Marker", json!(true)), "invalid type: boolean `true`, expected unit struct Marker"),
        (refusal("Mode", json!([1])), "invalid type: sequence, expected enum Mode"),
        (refusal("Mode", json!("Busy")), "unknown variant `Busy`, expected `Idle`"),
    ] {
        assert!(message.contains(expected), "{message}");
    }
}
