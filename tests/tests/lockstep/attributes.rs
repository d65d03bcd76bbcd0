//! All that serde can express comes back from every format, or is not written.

use crate::formats::Wire;
use ecs::prelude::*;
use ecs::{Delta, DeltaReader, Snapshot};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::net::Ipv4Addr;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Stance {
    #[serde(skip)]
    _Preview,
    #[serde(rename = "on guard")]
    Guard,
    Chase(Entity, u8),
    Flee {
        from: Option<Entity>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Order {
    Hold,
    Follow { leader: Entity, stance: Stance, costs: BTreeMap<u32, f32>, patience: Option<Option<u8>> },
    Call { address: Ipv4Addr },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "t", content = "c")]
enum Loot {
    Nothing,
    Coins(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Goal {
    Place(i32, i32),
    Unit(Entity),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Link {
    owner: Entity,
    stance: Stance,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "shape", rename_all = "kebab-case", rename_all_fields = "camelCase")]
enum Area {
    Endless {
        half_width: f32,
        #[serde(flatten)]
        extras: BTreeMap<String, f64>,
    },
    Around(Link),
    #[serde(untagged)]
    Timed {
        lasts: std::time::Duration,
        outcome: Result<(), Celsius>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "i16", into = "i16")]
struct Celsius(f32);

impl From<i16> for Celsius {
    fn from(tenths: i16) -> Self {
        Self(f32::from(tenths) / 10.0)
    }
}

impl From<Celsius> for i16 {
    fn from(degrees: Celsius) -> Self {
        (degrees.0 * 10.0) as Self
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Tree(Vec<Tree>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Sample {
    #[default]
    Empty,
    Skipping {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        title: Option<String>,
        #[serde(skip)]
        _cache: u8,
        health: u32,
    },
    Flat {
        #[serde(flatten)]
        link: Link,
        letter: char,
    },
    Enums(Vec<Stance>, Vec<Order>, Vec<Loot>, Vec<Goal>),
    Areas(Vec<Area>),
    Gapped(u8, #[serde(skip)] (), u8),
    Any(Value),
    Singles(Vec<Option<f32>>),
    Doubles(Vec<Option<f64>>),
    Wide(Vec<u128>, Vec<i128>, u64, i64),
    Options(Vec<Option<Option<()>>>, Option<Transient<u8>>),
    Keys(BTreeMap<(i8, i8), u8>, BTreeMap<Entity, bool>, BTreeMap<String, u8>),
    Bytes(std::ffi::CString, [u8; 32]),
    Many(Vec<()>),
    Deep(Tree),
}

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
struct Holds(Sample);

#[derive(Relation, Clone, Debug, Serialize, Deserialize)]
struct Bond(Sample);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct News(Sample);

/// Puts what it remembered in the resource, and remembers what was there.
#[system]
fn swap(mut kept: Local<Sample>, mut sample: ResMut<Sample>) {
    std::mem::swap(&mut *kept, &mut *sample);
}

schedule! { Swap { stage swap { swap } } }
world! {
    struct Museum {
        components: [Holds],
        resources: [Sample],
        events: [#[external] News],
        relations: [Bond],
        schedules: [Swap],
    }
}

fn samples() -> Vec<Sample> {
    let unit = Entity::from_bits(7 << 32 | 2).unwrap();
    let stances = vec![Stance::Guard, Stance::Chase(unit, 200), Stance::Flee { from: None }];
    let follow = |stance| Order::Follow { leader: unit, stance, costs: [(3, 0.1)].into(), patience: Some(None) };
    let orders = stances.iter().cloned().map(follow).chain([Order::Hold]).collect();
    let singles = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0, 0.1, f32::MAX, f32::from_bits(0x15AE_43FD)];
    vec![
        Sample::Skipping { title: None, _cache: 0, health: 7 },
        Sample::Skipping { title: Some("chief".into()), _cache: 0, health: 7 },
        Sample::Flat { link: Link { owner: unit, stance: Stance::Chase(unit, 1) }, letter: 'é' },
        Sample::Enums(stances, orders, vec![Loot::Nothing, Loot::Coins(3)], vec![Goal::Place(1, -2), Goal::Unit(unit)]),
        Sample::Enums(vec![], vec![Order::Call { address: Ipv4Addr::LOCALHOST }], vec![], vec![]),
        Sample::Areas(vec![
            Area::Endless {
                half_width: f32::INFINITY,
                extras: [("$number".into(), f64::NAN), ("7".into(), -0.0)].into(),
            },
            Area::Around(Link { owner: unit, stance: Stance::Flee { from: Some(unit) } }),
            Area::Timed { lasts: std::time::Duration::MAX, outcome: Ok(()) },
            Area::Timed { lasts: std::time::Duration::ZERO, outcome: Err(Celsius(-1.5)) },
        ]),
        Sample::Gapped(1, (), 2),
        Sample::Any(json!({ "a": [1, -2, 2.5, null, {}, [], [[1]]], "b": { "$some": 1 }, "c": { "$bytes": [1] } })),
        Sample::Singles(singles.map(Some).into_iter().chain([None]).collect()),
        Sample::Doubles([f64::NAN, f64::NEG_INFINITY, 0.1, 1e300, 5e-324].map(Some).into()),
        Sample::Wide(vec![1, u128::MAX], vec![-1, i128::MIN, i128::MAX], u64::MAX, i64::MIN),
        Sample::Options(vec![None, Some(None), Some(Some(()))], Some(Transient(0))),
        Sample::Keys([((1, -1), 2)].into(), [(unit, true)].into(), [("$pairs".into(), 1), ("z".into(), 2)].into()),
        Sample::Bytes(c"bytes".into(), [200; 32]),
        Sample::Many(vec![(); 3000]),
        Sample::Deep((0..150).fold(Tree::default(), |tree, _| Tree(vec![tree]))),
    ]
}

/// A world with the sample in every place.
fn museum(sample: &Sample) -> (Museum, Entity) {
    let mut museum = Museum::default();
    let (piece, wall) = (museum.spawn(Holds(sample.clone())), museum.spawn(()));
    museum.relate(piece, wall, Bond(sample.clone())).unwrap();
    museum.send(News(sample.clone()));
    *museum.resource_mut::<Sample>() = sample.clone();
    museum.run::<Swap>();
    *museum.resource_mut::<Sample>() = sample.clone();
    (museum, piece)
}

fn restored<W: ecs::Rollback + Default>(snapshot: &Snapshot<W>) -> W {
    let mut world = W::default();
    world.restore(snapshot);
    world
}

#[test]
fn every_value_comes_back_from_a_save_and_from_a_delta() {
    for (sample, wire) in samples().iter().flat_map(|sample| Wire::ALL.map(|wire| (sample, wire))) {
        let ((mut museum, piece), expected) = (museum(sample), format!("{sample:?}"));
        let mut loaded: Museum = restored(&wire.carry(&museum.save()));
        assert_eq!(loaded.diff(&museum), None, "{wire:?}: {expected}");
        loaded.run::<Swap>();
        let mut replica = Museum::default();
        replica.apply_delta(&wire.carry(&museum.delta(&mut DeltaReader::default()))).unwrap();
        for world in [loaded, replica] {
            assert_eq!(format!("{:?}", world.get::<Holds>(piece).unwrap().0), expected, "{wire:?}");
            assert_eq!(format!("{:?}", *world.resource::<Sample>()), expected, "{wire:?}");
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "version")]
enum Tagged<T> {
    Field { inner: T },
    Whole(T),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged<T> {
    Number(u8),
    Inner(T),
}

#[derive(Serialize, Deserialize)]
struct Flattened<T> {
    title: String,
    #[serde(flatten)]
    inner: T,
}

/// The value after a trip in each of the user's own types that serde buffers.
fn wrapped<T: Serialize + serde::de::DeserializeOwned>(wire: Wire, inner: &T) -> Vec<T> {
    let tagged = [Tagged::Field { inner }, Tagged::Whole(inner)].map(|it| match wire.carry(&it) {
        Tagged::Field { inner } | Tagged::Whole(inner) => inner,
    });
    let Untagged::Inner(untagged) = wire.carry(&Untagged::Inner(inner)) else { panic!("{wire:?} gave a number") };
    let flattened: Flattened<T> = wire.carry(&Flattened { title: "noon".into(), inner });
    tagged.into_iter().chain([untagged, flattened.inner]).collect()
}

#[test]
fn a_snapshot_or_a_delta_can_be_in_a_tagged_untagged_or_flattened_type() {
    let wires = || Wire::ALL.into_iter().filter(|&wire| wire != Wire::Postcard);
    for (sample, wire) in samples().iter().flat_map(|sample| wires().map(move |wire| (sample, wire))) {
        let (mut museum, _) = museum(sample);
        for snapshot in wrapped(wire, &museum.snapshot()) {
            assert_eq!(restored(&snapshot).diff(&museum), None, "{wire:?}: {sample:?}");
        }
        for delta in wrapped::<Delta<Museum>>(wire, &museum.delta(&mut DeltaReader::default())) {
            assert_eq!(format!("{:?}", delta.added::<Holds>()[0].1.0), format!("{sample:?}"), "{wire:?}");
        }
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Lopsided {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    items: Vec<u8>,
}

world! { struct Attic { components: [Lopsided] } }

#[test]
fn what_could_not_be_loaded_is_not_written() {
    let mut attic = Attic::default();
    let boxes = attic.spawn_batch((0..2000).map(|_| Lopsided { items: vec![1] }));
    Wire::ALL.iter().for_each(|wire| assert_eq!(restored::<Attic>(&wire.carry(&attic.save())).len(), 2000));
    attic.set(boxes[1500], Lopsided { items: Vec::new() }).unwrap();
    let delta = attic.delta(&mut DeltaReader::default());
    for wire in Wire::ALL {
        for error in [wire.write(&attic.save()).unwrap_err(), wire.write(&delta).unwrap_err()] {
            let text = format!("{error} {error:?}");
            // Postcard drops the text of every error.
            let is_named = text.contains("`component:Lopsided`") && text.contains("missing field `items`");
            assert!(is_named || wire == Wire::Postcard, "{wire:?}: {text}");
        }
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Before {
    armor: u8,
    health: u8,
    mood: Stance,
    colour: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Mood {
    Calm,
    #[serde(alias = "on guard")]
    Alert,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct After {
    #[serde(alias = "health")]
    life: i64,
    #[serde(default)]
    mana: u8,
    mood: Mood,
    armor: Option<u8>,
}

world! { struct Old { components: [#[name("Unit")] Before] } }
world! { struct New { components: [#[name("Unit")] After] } }

#[test]
fn fields_and_variants_go_by_name_in_every_format() {
    let mut old = Old::default();
    let unit = old.spawn(Before { armor: 1, health: 2, mood: Stance::Guard, colour: "red".into() });
    for wire in Wire::ALL {
        let new: New = restored(&wire.carry(&old.save()));
        assert_eq!(new.get(unit), Some(&After { life: 2, mana: 0, mood: Mood::Alert, armor: Some(1) }), "{wire:?}");
    }
}

#[test]
fn the_text_of_format_1_is_read_as_its_format_wrote_it() {
    let text = r#"{
        "format": 1, "tick": 0, "entities": (floor: 1, kinds: [], blocks: []), "groups": [],
        "resource:Sample": (value: Enums([Chase("7v2", 3), Flee(from: None)], [], [], []), seen_by: []),
        "local:swap": Options([Some(None)], None),
    }"#;
    let mut museum: Museum = restored(&Wire::Ron.read(text.as_bytes()).unwrap());
    assert!(matches!(museum.resource::<Sample>(), Sample::Enums(stances, ..) if stances.len() == 2));
    museum.run::<Swap>();
    assert!(matches!(museum.resource::<Sample>(), Sample::Options(options, None) if options == &[Some(None)]));
}
