//! `&&` and `||`, conditions on stages, and `else discard`.

use crate::{Log, said, say};
use ecs::prelude::*;
use std::sync::Mutex;

#[derive(Default)]
struct Bits(u32);
/// The numbers of the bits that were asked for.
#[derive(Default)]
struct Asked(Mutex<Vec<u32>>);

#[system]
fn bit<const N: u32>(bits: Res<Bits>, asked: Res<Asked>) -> bool {
    asked.0.lock().unwrap().push(N);
    bits.0 >> N & 1 == 1
}

type A = bit<0>;
type B = bit<1>;
type C = bit<2>;

/// A test for each formula, which compares the outcome and the questions with those of Rust's own operators.
macro_rules! formulas {
    ($a:ident $b:ident $c:ident; $($name:ident [$($condition:tt)*] $rust:expr;)*) => {
        schedule! { $($name { stage only { say::<'x'> if $($condition)* } })* }
        world! { struct Formulas { resources: [Log, Bits, Asked], schedules: [$($name),*] } }

        #[test]
        fn operators_decide_and_ask_as_those_of_rust_do() {
            let mut world = Formulas::default();
            for bits in 0..8 {$(
                let asked = &std::cell::RefCell::new(Vec::new());
                let [$a, $b, $c] = [0, 1, 2].map(|n| move || { asked.borrow_mut().push(n); bits >> n & 1 == 1 });
                world.resource_mut::<Bits>().0 = bits;
                assert_eq!(said::<$name, _>(&mut world) == "x", $rust, "{} with {bits:03b}", stringify!($name));
                assert_eq!(std::mem::take(&mut *world.resource::<Asked>().0.lock().unwrap()), asked.take());
            )*}
        }
    };
}
formulas! {
    a b c;
    All [A && B && C] a() && b() && c();
    Any [A || B || !C] a() || b() || !c();
    AndFirst [A || B && C] a() || b() && c();
    Grouped [(A || B) && !C] (a() || b()) && !c();
    Negated [!(A && !(B || C))] !(a() && !(b() || c()));
    Repeated [A && B || !A && C] a() && b() || !a() && c();
}

#[derive(Component, Clone, PartialEq)]
#[component(compare)]
struct Health(u32);
struct Key(char);
#[derive(Default)]
struct Volume(u32);

#[system]
fn watch(
    mut keys: EventReader<Key>,
    changed: Query<&Health, Changed<Health>>,
    mut gone: Removed<Health>,
    volume: Res<Volume>,
    mut log: ResMut<Log>,
) {
    log.0.extend(keys.read().map(|key| key.0));
    log.0.extend(changed.iter().map(|health| health.0.to_string()));
    log.0.extend(gone.read().map(|_| '-').chain(volume.is_changed().then_some('v')));
}

#[system]
fn heal(#[write] health: &mut Health) {
    health.0 += 1;
}

#[system]
fn double(#[write] health: &mut Health) {
    health.0 *= 2;
}

#[system]
fn recruit(mut commands: Commands<Game>) {
    commands.spawn(Health(0));
}

#[system]
fn census(game: &mut Game) {
    let count = game.len();
    game.resource_mut::<Log>().0 += &count.to_string();
}

schedule! {
    Keeping { stage only { watch if A } }
    Dropping { stage only if A else discard { watch } }
    Nested { stage only if A else discard { watch if B } }
    Staged {
        stage first { recruit if C }
        stage second in order if A || B { recruit -> census, say::<'x'> if B }
        stage third { census }
    }
    Fusing { #[fused] stage only in order { (heal, double) if A && !B, heal if A } }
    Long {
        stage first in order { recruit if C, (say::<'a'>, say::<'b'> if B, say::<'c'>, heal) if A, say::<'d'> }
        stage second in order if B { recruit, say::<'e'>, say::<'f'>, heal, double }
        stage third { census }
    }
    Whole { include Keeping if B include Staged if B }
}
world! {
    struct Game {
        components: [Health],
        resources: [Log, Bits, Asked, Volume],
        events: [Key],
        schedules: [Keeping, Dropping, Nested, Staged, Fusing, Long, Whole],
    }
}

fn with<S>(game: &mut Game, bits: u32) -> String
where
    Game: ecs::Runs<S>,
{
    game.resource_mut::<Bits>().0 = bits;
    said::<S, _>(game)
}

/// What `watch` sees after a run with these bits, before and after which things have happened.
fn after_pause<S>(bits: u32) -> String
where
    Game: ecs::Runs<S>,
{
    let mut game = Game::default();
    let [first, second, third] = [1, 2, 3].map(|health| game.spawn(Health(health)));
    assert_eq!(with::<S>(&mut game, 0b11), "123v");
    game.send(Key('a'));
    game.set(first, Health(4)).unwrap();
    game.despawn(third).unwrap();
    game.resource_mut::<Volume>().0 += 1;
    assert_eq!(with::<S>(&mut game, bits), "");
    game.send(Key('b'));
    game.set(first, Health(4)).unwrap();
    game.set(second, Health(5)).unwrap();
    with::<S>(&mut game, 0b11)
}

#[test]
fn a_skipped_system_keeps_what_came_unless_it_discards() {
    assert_eq!([after_pause::<Keeping>(0), after_pause::<Dropping>(0)], ["ab45-v", "b5"]);
}

#[test]
fn only_the_condition_that_says_so_discards() {
    assert_eq!([after_pause::<Nested>(0b01), after_pause::<Nested>(0b10)], ["ab45-v", "b5"]);
}

#[test]
fn a_skipped_stage_leaves_the_others_and_their_commands_alone() {
    let logs = [0b000, 0b100, 0b001, 0b110].map(|bits| with::<Staged>(&mut Game::default(), bits));
    assert_eq!(logs, ["0", "1", "11", "2x2"]);
}

#[test]
fn a_jump_over_many_systems_ends_where_the_condition_does() {
    let logs = [0b000, 0b100, 0b001, 0b010, 0b111].map(|bits| with::<Long>(&mut Game::default(), bits));
    assert_eq!(logs, ["d0", "d1", "acd0", "def1", "abcdef2"]);
}

#[test]
fn a_fused_run_obeys_the_conditions_of_each_member() {
    for (bits, expected) in [(0b00, 1), (0b01, 4), (0b11, 1)] {
        let mut game = Game::default();
        let unit = game.spawn(Health(1));
        with::<Fusing>(&mut game, bits);
        assert_eq!(game.get::<Health>(unit).unwrap().0, expected);
    }
}

#[test]
fn the_condition_of_an_include_is_asked_once_for_all_its_stages() {
    let mut game = Game::default();
    assert_eq!(with::<Whole>(&mut game, 0b101), "");
    assert_eq!(*game.resource::<Asked>().0.lock().unwrap(), [1, 1]);
    assert_eq!(with::<Whole>(&mut game, 0b111), "v2x2");
}

#[test]
fn the_plan_shows_each_question() {
    let plan = Formulas::default().plan::<Grouped>().to_string();
    assert!(plan.contains("    if (A || B) && !C: asks C\n      after B (condition)\n"), "{plan}");
    assert!(Game::default().plan::<Dropping>().to_string().contains("    if A else discard\n"));
}
