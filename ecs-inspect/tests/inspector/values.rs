use crate::{Bench, each, named};
use ecs::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Order {
    Idle,
    Follow(Entity),
    Go(i8, i8),
    Guard { radius: f64 },
}

/// All that plain JSON would lose.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
struct Odd {
    count: u8,
    floats: (f32, f32, f32, f64),
    wide: (u64, i64, u128, i128),
    options: [Option<Option<u8>>; 3],
    unit: Option<()>,
    by_cell: BTreeMap<(u8, u8), char>,
    by_name: BTreeMap<String, bool>,
    orders: Vec<Order>,
    bytes: std::ffi::CString,
}

#[derive(Component)]
struct Secret;

#[derive(Component, Default, Serialize, Deserialize)]
struct Long(Vec<String>, u8);

#[derive(Component)]
struct Touchy(bool);

impl Serialize for Touchy {
    fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        assert!(!self.0, "do not look");
        Err(serde::ser::Error::custom("not today"))
    }
}

mod audio {
    #[derive(ecs::Component, Default, serde::Serialize)]
    struct Timer(u8);
    ecs::module! { pub trait Audio { components: [Timer] } }
}

#[derive(Component, Default, Serialize)]
struct Timer(bool);

#[derive(Component, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Rowed(u8);
#[derive(Component, Default, Serialize, Deserialize)]
struct Recorded(u8);

world! {
    struct Zoo {
        include: [audio::Audio],
        components: [Odd, Secret, Long, Touchy, Timer, Rowed, Recorded],
        resources: [Option<u8>, Vec<&'static str>],
        indexes: [Rowed],
        groups: [(Rowed,)],
        sectors: [(Recorded,)],
    }
}

fn odd() -> (Bench<Zoo>, Entity, Odd) {
    let mut zoo = Zoo::default();
    let value = Odd {
        count: 1,
        floats: (0.1, f32::NAN, f32::from_bits(0x15AE_43FD), f64::NEG_INFINITY),
        wide: (u64::MAX, i64::MIN, u128::MAX, -1 << 100),
        options: [None, Some(None), Some(Some(3))],
        unit: Some(()),
        by_cell: [((1, 2), 'é')].into(),
        by_name: [("$number".into(), true), ("lit".into(), false)].into(),
        orders: vec![Order::Idle, Order::Follow(zoo.spawn(())), Order::Go(-1, 2), Order::Guard { radius: 2.5 }],
        bytes: c"hi".into(),
    };
    let entity = zoo.spawn(value.clone());
    (Bench::new(zoo), entity, value)
}

#[test]
fn editing_one_part_keeps_all_others() {
    let (mut bench, entity, mut value) = odd();
    let shown = bench.component(entity, "Odd")["value"].take();
    assert_eq!((&shown["floats"][0], &shown["floats"][1]), (&json!(0.1), &json!({"$number": "NaN"})));
    assert_eq!(shown["orders"], json!(["Idle", {"Follow": "0v1"}, {"Go": [-1, 2]}, {"Guard": {"radius": 2.5}}]));
    let path = ["orders", "3", "Guard", "radius"];
    bench.ask(json!({"set": {"entity": entity, "component": "Odd", "path": path, "value": 4}}));
    value.orders[3] = Order::Guard { radius: 4.0 };
    assert_eq!(format!("{:?}", bench.world.get::<Odd>(entity).unwrap()), format!("{value:?}"));
}

#[test]
fn a_search_reaches_every_kind_of_part() {
    let mut bench = odd().0;
    for (test, total) in [
        (" = NaN", 1),
        (".floats.0 = 0.1", 1),
        (".floats.0 = NaN", 0),
        (".floats < -1e300", 1),
        (".wide.0 = 18446744073709551615", 1),
        (".wide.0 = 18446744073709551614", 0),
        (".options.2 = 3", 1),
        (".options.0 = null", 1),
        (".by_name.lit = false", 1),
        (".by_name = lit", 0),
        (".by_cell ~ É", 1),
        (".orders.0 = Idle", 1),
        (".orders.1 = Follow", 1),
        (".orders.1 != Follow", 0),
        (".orders = 0v1", 1),
        (".orders.2.Go.1 = 2", 1),
        (".orders.3.Guard.radius > 2", 1),
        (".orders.3.Go.radius > 2", 0),
    ] {
        assert_eq!(bench.find(&format!("Odd{test}"), 0)["total"], total, "{test}");
    }
}

#[test]
fn a_type_that_cannot_be_read_shows_by_name() {
    let mut bench = Bench::new(Zoo::default());
    let [calm, cross] = [false, true].map(|it| bench.world.spawn((Secret, Touchy(it))));
    assert_eq!(bench.component(calm, "Secret"), json!({"name": "Secret"}));
    assert_eq!(bench.component(calm, "Touchy")["error"], "not today");
    assert_eq!(bench.component(cross, "Touchy")["error"], "the game panicked: do not look");
    bench.refuses(json!({"find": {"query": "Secret = 1"}}), "`Secret` is not `Serialize`");
    bench.refuses(json!({"find": {"query": "Touchy = 1"}}), "the game panicked: do not look");
    bench.refuses(json!({"set": {"entity": calm, "component": "Secret", "value": null}}), "not `Deserialize`");
    bench.refuses(json!({"insert": {"entity": calm, "component": "Secret"}}), "neither `Default` nor `Deserialize`");
    bench.ask(json!({"remove": {"entity": calm, "component": "Secret"}}));
    assert_eq!(each(&bench.find("Secret", 0)["rows"], "id"), json!([cross]));
}

#[test]
fn a_large_value_is_cut_for_the_page_but_not_by_an_edit() {
    let mut bench = Bench::new(Zoo::default());
    let entity = bench.world.spawn(Long(vec!["word".into(); 10_000], 7));
    let shown = bench.component(entity, "Long");
    assert!(shown["cut"] == true && shown.to_string().len() < 20_000);
    bench.ask(json!({"set": {"entity": entity, "component": "Long", "path": ["0", "1"], "value": "new"}}));
    let long = bench.world.get::<Long>(entity).unwrap();
    assert_eq!((long.0.len(), &*long.0[1], long.1), (10_000, "new", 7));
}

#[test]
fn every_layout_and_a_private_type_of_a_module_can_be_reached() {
    let mut bench = Bench::new(Zoo::default());
    let entity = bench.world.spawn(());
    for component in ["Timer", "Timer#2", "Rowed", "Recorded"] {
        bench.ask(json!({"insert": {"entity": entity, "component": component}}));
    }
    for component in ["Rowed", "Recorded"] {
        bench.ask(json!({"set": {"entity": entity, "component": component, "value": 9}}));
    }
    assert_eq!(bench.find("Timer=false Timer#2=0 Rowed=9 Recorded=9", 0)["total"], 1);
    assert_eq!(bench.world.index::<Rowed>().get(&Rowed(9)).collect::<Vec<_>>(), [entity]);
}

#[test]
fn a_resource_can_come_and_go() {
    let mut bench = Bench::new(Zoo::default());
    for value in [Some(3_u8), None] {
        bench.ask(json!({"set_resource": {"resource": "Option<u8>", "value": value}}));
        assert_eq!(*bench.world.resource::<Option<u8>>(), value);
        assert_eq!(named(&bench.ask(json!({"resources": {}}))["resources"], "Option<u8>")["value"], json!(value));
    }
}

#[test]
fn static_text_can_be_edited() {
    let mut bench = Bench::new(Zoo::default());
    let resource = bench.ask(json!({"world": {}}))["resources"][1]["name"].take();
    bench.ask(json!({"set_resource": {"resource": resource, "value": ["new"]}}));
    assert_eq!(bench.world.resource::<Vec<&str>>(), &["new"]);
}
