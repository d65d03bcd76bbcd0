//! What systems remember stays in its place when schedules and parameters are edited.

use crate::formats::{FORMATS, Format};
use ecs::prelude::*;
use ecs::{LoadError, Persist};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// What the systems have reported.
#[derive(Default, Serialize, Deserialize)]
struct Log(Vec<String>);

#[derive(Serialize, Deserialize)]
struct Hit;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Health(u8);

/// Declares worlds that differ in their schedules alone.
macro_rules! versions {
    ($($world:ident: $($schedule:ident),*;)*) => {$(
        world! { struct $world { components: [Health], resources: [Log], events: [Hit], schedules: [$($schedule),*] } }
    )*};
}

/// Runs a schedule some times, and gives what was reported, with the number of the run.
macro_rules! play {
    ($world:expr, $schedule:ty, $times:expr) => {
        (1..=$times)
            .flat_map(|run| {
                $world.run::<$schedule>();
                std::mem::take(&mut $world.resource_mut::<Log>().0).into_iter().map(move |line| format!("{run}:{line}"))
            })
            .collect::<Vec<_>>()
            .join(" ")
    };
}

/// The world that each format's save gives.
fn upgraded<W: Persist + Default>(old: &impl Persist) -> std::array::IntoIter<W, 2> {
    FORMATS.map(|format| format.reload(old)).into_iter()
}

fn refusal<W: Persist + Default>(old: &impl Persist) -> LoadError {
    Format::Json.load(&mut W::default(), &Format::Json.write(&old.save())).unwrap_err()
}

#[system]
fn pay(mut log: ResMut<Log>) {
    log.0.push("pay".into());
}

#[system]
fn regrow(mut log: ResMut<Log>) {
    log.0.push("regrow".into());
}

#[system]
fn warm(mut asked: Local<u8>) -> bool {
    *asked += 1;
    *asked > 2
}

schedule! {
    Pay { stage update { pay if every::<10> } }
    Preceded { stage update in order { regrow if every::<10>, pay if every::<10> } }
    Tuned { stage first { regrow if every::<10> } stage second { pay if every::<12> } }
    Slower { stage update { pay if every::<12> } }
    Shared { stage update { (regrow -> pay) if every::<10> } }
    Passed { stage update in order { regrow if every::<10>, pay } }
    Warmed { stage update { (pay if every::<10>) if warm } }
}
versions! {
    Paying: Pay; WithEarlier: Preceded; WithTuned: Tuned; WithSlower: Slower;
    WithShared: Shared; WithPassed: Passed; WithWarmed: Warmed;
}

#[test]
fn a_condition_stays_with_what_it_guards() {
    let mut old = Paying::default();
    play!(old, Pay, 7);
    upgraded(&old).for_each(|mut new: WithEarlier| assert_eq!(play!(new, Preceded, 10), "3:pay 10:regrow"));
    upgraded(&old).for_each(|mut new: WithTuned| assert_eq!(play!(new, Tuned, 10), "5:pay 10:regrow"));
    upgraded(&old).for_each(|mut new: WithShared| assert_eq!(play!(new, Shared, 4), "3:regrow 3:pay"));
    upgraded(&old).for_each(|mut new: WithPassed| assert_eq!(play!(new, Passed, 3), "1:pay 2:pay 3:pay"));
    upgraded(&old).for_each(|mut new: WithWarmed| assert_eq!(play!(new, Warmed, 6), "5:pay"));
}

#[test]
fn a_condition_can_be_removed_or_split() {
    let (mut warmed, mut shared) = (WithWarmed::default(), WithShared::default());
    play!(warmed, Warmed, 9);
    upgraded(&warmed).for_each(|mut new: Paying| assert_eq!(play!(new, Pay, 4), "3:pay"));
    play!(shared, Shared, 7);
    upgraded(&shared).for_each(|mut new: WithEarlier| assert_eq!(play!(new, Preceded, 4), "3:regrow 3:pay"));
}

const PAYDAY: u32 = 12;

schedule! {
    set Economy { pay -> regrow }
    Both { stage update in order { pay if every::<10>, regrow if every::<4> } }
    Exchanged { stage update in order { regrow if every::<10>, pay if every::<4> } }
    Named { stage update { pay if every::<PAYDAY> } }
    Gathered { stage update { Economy if every::<10> } }
    Nested { stage update { (pay if every::<10>) if every::<2> } }
}
versions! { WithTwo: Both; WithExchanged: Exchanged; WithNamed: Named; WithSet: Gathered; WithNested: Nested; }

#[test]
fn a_count_survives_exchanged_named_and_nested_periods() {
    let (mut old, mut both) = (Paying::default(), WithTwo::default());
    play!(old, Pay, 7);
    upgraded(&old).for_each(|mut new: WithNamed| assert_eq!(play!(new, Named, 6), "5:pay"));
    upgraded(&old).for_each(|mut new: WithSet| assert_eq!(play!(new, Gathered, 4), "3:pay 3:regrow"));
    upgraded(&old).for_each(|mut new: WithNested| assert_eq!(play!(new, Nested, 7), "6:pay"));
    // `pay` has waited six runs, which is two of four, and `regrow` two.
    play!(both, Both, 6);
    upgraded(&both).for_each(|mut new: WithExchanged| assert_eq!(play!(new, Exchanged, 8), "2:pay 6:pay 8:regrow"));
}

#[system]
fn count(mut runs: Local<u32>, mut log: ResMut<Log>) {
    *runs += 1;
    log.0.push(runs.to_string());
}

schedule! {
    Tick { stage update { count } }
    Setup { stage update { count } }
    Main { stage update { count } }
    Twice { stage early { count } stage update { count } }
    Moved { stage first { pay } stage second { count } }
}
versions! { Counting: Tick; WithSetup: Tick, Setup; WithTwice: Twice; WithMoved: Moved; Renamed: Main, Setup; }

#[test]
fn a_system_keeps_its_state_when_it_moves_or_is_added_elsewhere() {
    let mut old = Counting::default();
    play!(old, Tick, 5);
    for mut new in upgraded::<WithSetup>(&old) {
        assert_eq!([play!(new, Tick, 1), play!(new, Setup, 1)], ["1:6", "1:1"]);
        upgraded(&new)
            .for_each(|mut new: Renamed| assert_eq!([play!(new, Main, 1), play!(new, Setup, 1)], ["1:7", "1:2"]));
        assert!(
            matches!(refusal::<Counting>(&new), LoadError::Unknown { sections, .. } if sections == ["local:count"])
        );
    }
    upgraded(&old).for_each(|mut new: WithTwice| assert_eq!(play!(new, Twice, 1), "1:1 1:6"));
    upgraded(&old).for_each(|mut new: WithMoved| assert_eq!(play!(new, Moved, 1), "1:pay 1:6"));
}

#[test]
fn state_that_could_go_to_either_instance_is_refused_or_skipped() {
    let (mut old, mut new) = (Counting::default(), Renamed::default());
    play!(old, Tick, 5);
    let error = refusal::<Renamed>(&old).to_string();
    assert!(
        error.contains("`count` was in stage `update` of `Tick`") && error.contains("of `Main` or stage"),
        "{error}"
    );
    assert_eq!(Format::Json.load_skipping(&mut new, &Format::Json.write(&old.save())).unwrap(), ["local:count"]);
    assert_eq!([play!(new, Main, 1), play!(new, Setup, 1)], ["1:1", "1:1"]);
}

#[system(name = "score")]
fn score(mut wins: Local<u32>, _scratch: Local<Transient<String>>, mut losses: Local<u32>) {
    (*wins, *losses) = (9, 1);
}

#[system(name = "score")]
fn reordered(draws: Local<u32>, losses: Local<u32>, wins: Local<u32>, mut log: ResMut<Log>) {
    log.0.push(format!("{}-{}-{}", *wins, *draws, *losses));
}

#[system(name = "score")]
fn one_renamed(losses: Local<u32>, victories: Local<u32>, mut log: ResMut<Log>) {
    log.0.push(format!("{}-{}", *victories, *losses));
}

#[system(name = "score")]
fn both_renamed(_defeats: Local<u32>, _victories: Local<u32>) {}

#[system(name = "score")]
fn replaced(_wins: Local<u32>, _ratio: Local<f32>) {}

schedule! {
    Score { stage update { score } }
    Reordered { stage update { reordered } }
    OneRenamed { stage update { one_renamed } }
    BothRenamed { stage update { both_renamed } }
    Replaced { stage update { replaced } }
}
versions! {
    Scoring: Score; WithReordered: Reordered; WithOne: OneRenamed; WithBoth: BothRenamed; WithReplaced: Replaced;
}

#[test]
fn locals_go_by_the_names_of_their_parameters() {
    let mut old = Scoring::default();
    old.run::<Score>();
    upgraded(&old).for_each(|mut new: WithReordered| assert_eq!(play!(new, Reordered, 1), "1:9-0-1"));
    upgraded(&old).for_each(|mut new: WithOne| assert_eq!(play!(new, OneRenamed, 1), "1:9-1"));
    let error = refusal::<WithBoth>(&old);
    assert!(matches!(&error, LoadError::Ambiguous { cause, .. } if cause.contains("`score` had the parameter `wins`")));
    assert!(
        matches!(refusal::<WithReplaced>(&old), LoadError::Unknown { sections, .. } if sections == ["local:score#3"])
    );
}

#[system(name = "score")]
fn widened((losses, wins): (Local<Option<u32>>, Local<i64>), #[read] _: &Health, mut log: ResMut<Log>) {
    log.0.push(format!("{}-{:?}", *wins, *losses));
}

#[system(name = "score")]
fn retyped(_wins: Local<String>, _losses: Local<u32>) {}

schedule! {
    Widened { stage update { widened } }
    Retyped { stage update { retyped } }
}
versions! { WithWidened: Widened; WithRetyped: Retyped; }

#[test]
fn a_local_may_get_another_type_if_its_value_fits() {
    let mut old = Scoring::default();
    old.spawn(Health(1));
    old.run::<Score>();
    upgraded(&old).for_each(|mut new: WithWidened| assert_eq!(play!(new, Widened, 1), "1:9-Some(1)"));
    assert!(refusal::<WithRetyped>(&old).to_string().starts_with("cannot read `local:score`"));
}

#[system(name = "watch")]
fn watch(mut eager: EventReader<Hit>, _lazy: EventReader<Hit>, _hurt: Query<Entity, Changed<Health>>, _log: Res<Log>) {
    eager.read().count();
}

#[system(name = "watch")]
fn watch_more(
    new: Query<Entity, Changed<Health>>,
    hurt: Query<Entity, Changed<Health>>,
    mut lazy: EventReader<Hit>,
    mut eager: EventReader<Hit>,
    mut log: ResMut<Log>,
) {
    log.0.push(format!("{:?}", [new.count(), hurt.count(), lazy.read().count(), eager.read().count()]));
}

schedule! {
    Watch { stage update { watch } }
    WatchMore { stage update { watch_more } }
}
versions! { Watching: Watch; WithMore: WatchMore; }

#[test]
fn so_do_readers_and_filters() {
    let mut old = Watching::default();
    let units = old.spawn_batch([1, 2, 3].map(Health));
    old.send(Hit);
    old.run::<Watch>();
    old.send(Hit);
    old.set(units[0], Health(9)).unwrap();
    upgraded(&old).for_each(|mut new: WithMore| assert_eq!(play!(new, WatchMore, 1), "1:[3, 1, 2, 1]"));
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(versioned)]
struct Pose {
    #[component(track)]
    place: u8,
    #[component(track)]
    heading: u8,
    size: u8,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(versioned)]
struct Stance {
    #[component(track)]
    size: u8,
    #[component(track)]
    heading: u8,
    #[component(track)]
    place: u8,
}

#[system(name = "follow")]
fn follow(_moved: Query<Entity, Changed<field!(Pose.place)>>, _turned: Query<Entity, Changed<field!(Pose.heading)>>) {}

#[system(name = "follow")]
fn follow_stance(
    moved: Query<Entity, Changed<field!(Stance.place)>>,
    turned: Query<Entity, Changed<field!(Stance.heading)>>,
    mut log: ResMut<Log>,
) {
    log.0.push(format!("{}-{}", moved.count(), turned.count()));
}

schedule! {
    Follow { stage update { follow } }
    FollowStance { stage update { follow_stance } }
}
world! { struct Posed { components: [Pose], resources: [Transient<String>], schedules: [Follow] } }
world! { struct Standing { components: [#[name("Pose")] Stance], resources: [Log], schedules: [FollowStance] } }

#[test]
fn tracked_fields_go_by_name_and_a_transient_resource_can_be_removed() {
    let mut old = Posed::default();
    let units = old.spawn_batch([0; 2].map(|size| Pose { place: 0, heading: 0, size }));
    old.run::<Follow>();
    old.get_mut::<Pose>(units[0]).unwrap().place = 5;
    for mut new in upgraded::<Standing>(&old) {
        let versions = [new.version::<field!(Stance.place)>(units[0]), new.version::<field!(Stance.heading)>(units[0])];
        assert_eq!((versions, new.version::<field!(Stance.size)>(units[0])), ([Some(2), Some(1)], Some(2)));
        assert_eq!(play!(new, FollowStance, 1), "1:1-0");
    }
}

/// Loads a save of format 1 with these sections, each in JSON and in postcard.
fn from_format_1<W: Persist + Default>(sections: &[(&str, Value, &[u8])]) -> [Result<W, LoadError>; 2] {
    let entities = json!({ "floor": 1, "kinds": [], "blocks": [] });
    let fixed: [(_, _, &[u8]); 3] =
        [("tick", json!(0), &[0]), ("entities", entities, &[1, 0, 0]), ("groups", json!([]), &[0])];
    let (mut json, mut bytes) =
        (r#"{"format":1"#.to_owned(), Format::Postcard.write(&(sections.len() + 4, "format", 1u8)));
    for (key, value, packed) in fixed.iter().chain(sections) {
        json += &format!(r#","{key}":{value}"#);
        bytes.extend(Format::Postcard.write(&(key, packed)));
    }
    [(Format::Postcard, bytes), (Format::Json, (json + "}").into_bytes())].map(|(format, bytes)| {
        let mut world = W::default();
        format.load(&mut world, &bytes).map(|()| world)
    })
}

#[test]
fn format_1_survives_the_edits_that_its_names_can_follow() {
    let seven: [(_, _, &[u8]); 3] = [
        ("local:every<10>", json!(7), &[7]),
        ("resource:Transient<Cache>", json!({ "value": null, "seen_by": ["pay"] }), b"\x01\x03pay"),
        ("local:pay", json!(null), &[]),
    ];
    for mut new in from_format_1::<WithSlower>(&seven).map(Result::unwrap) {
        assert_eq!(play!(new, Slower, 6), "5:pay");
    }
    for mut new in from_format_1::<WithEarlier>(&seven).map(Result::unwrap) {
        assert_eq!(play!(new, Preceded, 4), "3:regrow 3:pay");
    }
    assert!(from_format_1::<Counting>(&seven).iter().all(Result::is_ok));
    let flag = from_format_1::<Counting>(&[("resource:bool", json!({ "value": true, "seen_by": [] }), &[1, 0])]);
    assert!(flag.iter().all(|result| matches!(result, Err(LoadError::Unknown { .. }))));

    let locals: [(_, _, &[u8]); 3] =
        [("local:score", json!(1), &[1]), ("local:score#2", json!(null), &[]), ("local:score#3", json!(9), &[9])];
    let [postcard, json] = from_format_1::<WithOne>(&locals);
    let mut new = postcard.unwrap();
    assert_eq!(play!(new, OneRenamed, 1), "1:9-1");
    // Text is read as it comes, before the number of `Local`s is known.
    assert!(matches!(json, Err(LoadError::Malformed { .. })));
}
