//! Which observers run, when, and in what order.

use crate::support::{Log, take_log};
use ecs::prelude::*;
use ecs::{Error, On, Removing};

type Notes = Log<String>;

mod combat {
    use super::*;

    #[derive(Component, Default)]
    pub struct Health(pub i32);
    #[derive(Component)]
    struct Secret;
    pub struct Hit(pub i32);

    #[system]
    fn wound<W: Combat>(hit: On<Hit>, mut all: Query<&mut Health>, mut commands: Commands<W>) {
        let Some(health) = all.get_mut(hit.entity()) else { return };
        health.0 -= hit.0;
        if health.0 <= 0 {
            commands.despawn(hit.entity());
        }
    }

    module! { pub trait Combat { components: [Health, Secret], observers: [wound] } }
}

use combat::{Combat, Health, Hit};

#[derive(Component)]
struct Armor(i32);
#[derive(Component)]
#[component(requires(Health))]
struct Knight;
struct Dawn;
struct Click(u32);

#[system]
fn report(hit: On<Hit>, all: Query<&Health>, mut log: ResMut<Notes>) {
    log.0.push(format!("hit {:?}", all.get(hit.entity()).map(|it| it.0)));
}

#[system]
fn equip(new: ecs::On<Added<Health>>, mut commands: Commands<Game>) {
    commands.insert(new.entity(), Armor(1));
}

#[system]
fn greet<T: Component>(_: On<Added<T>>, mut log: ResMut<Notes>) {
    log.0.push(format!("+{}", std::any::type_name::<T>().rsplit(':').next().unwrap()));
}

#[system]
fn mourn(old: On<Removing<Health>>, all: Query<&Health>, mut log: ResMut<Notes>) {
    log.0.push(format!("-Health {}", all.get(old.entity()).unwrap().0));
}

#[system]
fn crow(dawn: On<Dawn>, all: Query<Entity>, mut days: Local<u32>, mut log: ResMut<Notes>) {
    *days += 1;
    log.0.push(format!("day {} {}", *days, all.get(dawn.entity()).is_some()));
}

#[system]
fn bubble(mut click: On<Click>, armored: Query<&Armor>) {
    click.0 += 1;
    if armored.get(click.entity()).is_some() {
        click.stop();
    }
}

#[system]
fn trace(click: On<Click>, mut path: ResMut<Log<(Entity, Entity, u32)>>) {
    path.0.push((click.origin(), click.entity(), click.0));
}

#[system]
fn strike(victim: Entity, #[read] _: &Health, mut commands: Commands<Game>) {
    commands.trigger_on(victim, Hit(4));
    commands.trigger_on(victim, Hit(4));
}

fn hooked(mut hook: Hook<Game>, _: Entity, _: &Knight) {
    hook.resource_mut::<Notes>().0.push("hook".into());
}

module! { trait Arena { include: [Combat] } }
schedule! { set Greetings { greet::<Knight>, greet::<Armor> } Tick { stage update { strike } } }
world! {
    struct Game {
        components: [Armor, #[on_add(hooked)] #[on_remove(hooked)] Knight],
        resources: [Notes, Log<(Entity, Entity, u32)>],
        events: [#[climbs(ChildOf)] Click],
        observers: [report, equip, greet::<Health>, Greetings, mourn, crow, bubble, trace],
        include: [Arena, Combat, ecs::Hierarchy],
        schedules: [Tick],
    }
}

fn notes(game: &mut Game) -> Vec<String> {
    take_log(game)
}

#[test]
fn a_modules_observer_runs_first_and_once_and_its_commands_wait_for_the_others() {
    let mut game = Game::default();
    let hero = game.spawn(Health(5));
    notes(&mut game);
    game.trigger_on(hero, Hit(3)).unwrap();
    game.trigger_on(hero, Hit(3)).unwrap();
    assert_eq!(notes(&mut game), ["hit Some(2)", "hit Some(-1)", "-Health -1"]);
    assert!(matches!(game.trigger_on(hero, Hit(1)), Err(Error::Dead { entity, .. }) if entity == hero));
    assert_eq!(notes(&mut game), [""; 0]);
}

#[test]
fn an_event_may_have_no_entity_and_no_observer() {
    let mut game = Game::default();
    game.spawn(());
    (0..2).for_each(|_| game.trigger(Dawn).unwrap());
    game.trigger("unheard").unwrap();
    assert_eq!(notes(&mut game), ["day 1 false", "day 2 false"]);
}

#[test]
fn a_commands_observers_and_their_commands_come_before_the_next_command() {
    let mut game = Game::default();
    game.spawn_batch([Health(3), Health(9)]);
    notes(&mut game);
    game.run::<Tick>();
    assert_eq!(notes(&mut game), ["hit Some(-1)", "-Health -1", "hit Some(5)", "hit Some(1)"]);
    assert_eq!(crate::skipped(&game), [("strike", "trigger_on")]);
}

#[test]
fn additions_are_observed_in_listed_order_after_requirements_and_hooks() {
    let mut game = Game::default();
    let knight = game.spawn(Knight);
    assert_eq!(notes(&mut game), ["hook", "+Health", "+Knight", "+Armor"]);
    assert_eq!(game.get::<Armor>(knight).unwrap().0, 1);
    game.insert(knight, (Health(2), Knight)).unwrap();
    game.set(knight, Health(3)).unwrap();
    assert_eq!(notes(&mut game), [""; 0]);
}

#[test]
fn every_way_to_add_is_observed() {
    let ways: [fn(&mut Game, Entity); 7] = [
        |game, _| _ = game.spawn(Some(Armor(0))),
        |game, _| _ = game.spawn_batch([Armor(0)]),
        |game, it| _ = game.spawn_child(it, Armor(0)).unwrap(),
        |game, it| game.insert(it, Armor(0)).unwrap(),
        |game, it| game.insert_batch([(it, Armor(0))]).unwrap(),
        |game, it| game.insert_if_absent(it, Armor(0)).unwrap(),
        |game, _| game.spawn_at(Game::default().spawn_batch([(); 200])[199], Armor(0)).unwrap(),
    ];
    for (number, way) in ways.into_iter().enumerate() {
        let mut game = Game::default();
        let entity = game.spawn(None::<Armor>);
        way(&mut game, entity);
        assert_eq!(notes(&mut game), ["+Armor"], "way {number}");
    }
}

#[test]
fn every_way_to_remove_is_observed_while_the_value_is_there() {
    let ways: [fn(&mut Game, Entity); 7] = [
        |game, it| game.remove::<Health>(it).unwrap(),
        |game, it| assert_eq!(game.take::<Health>(it).unwrap().0, 7),
        |game, it| game.remove_batch::<Health>([it]).unwrap(),
        |game, it| game.remove_bundle::<(Knight, Health)>(it).unwrap(),
        |game, it| game.despawn(it).unwrap(),
        |game, it| game.despawn(game.relations::<ChildOf>().target(it).unwrap()).unwrap(),
        |game, _| game.clear(),
    ];
    for (number, way) in ways.into_iter().enumerate() {
        let mut game = Game::default();
        let parent = game.spawn(());
        let child = game.spawn_child(parent, Health(7)).unwrap();
        notes(&mut game);
        way(&mut game, child);
        assert_eq!((notes(&mut game), game.has::<Health>(child)), (vec!["-Health 7".into()], false), "way {number}");
    }
}

#[test]
fn an_event_climbs_until_it_is_stopped() {
    let mut game = Game::default();
    let screen = game.spawn(());
    let window = game.spawn_child(screen, Armor(0)).unwrap();
    let button = game.spawn_child(window, ()).unwrap();
    game.trigger_on(button, Click(0)).unwrap();
    assert_eq!(take_log::<(Entity, Entity, u32)>(&mut game), [(button, button, 1), (button, window, 2)]);
    game.remove::<Armor>(window).unwrap();
    game.trigger_on(button, Click(0)).unwrap();
    assert_eq!(take_log::<(Entity, Entity, u32)>(&mut game)[2..], [(button, screen, 3)]);
    notes(&mut game);
    game.trigger_on(button, Hit(0)).unwrap();
    assert_eq!(notes(&mut game), ["hit None"]);
}

#[test]
fn a_derived_parameter_or_a_tuple_can_watch_a_component() {
    #[derive(ecs::SystemParam)]
    struct Arming<'a, T: ecs::Component> {
        new: On<'a, Added<T>>,
        armed: ResMut<'a, Vec<Entity>>,
    }
    #[system]
    fn arm(mut arming: Arming<'_, Armor>) {
        arming.armed.push(arming.new.entity());
    }
    #[system]
    fn disarm((old, mut armed): (On<Removing<Armor>>, ResMut<Vec<Entity>>)) {
        armed.retain(|&it| it != old.entity());
    }
    world! { struct Camp { components: [Armor], resources: [Vec<Entity>], observers: [arm, disarm] } }

    let mut camp = Camp::default();
    let [first, second] = [1, 2].map(|plates| camp.spawn(Armor(plates)));
    camp.despawn(first).unwrap();
    assert_eq!(*camp.resource::<Vec<Entity>>(), [second]);
}

#[test]
fn more_observers_than_a_word_has_bits_run_in_order() {
    #[system]
    fn count<const N: usize>(_: On<Dawn>, mut log: ResMut<Log<usize>>) {
        log.0.push(N);
    }
    macro_rules! crowd {
        ($($n:literal)*) => { world! { struct Crowd { resources: [Log<usize>], observers: [$(count::<$n>),*] } } };
    }
    crowd!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
        40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65);
    let mut crowd = Crowd::default();
    crowd.trigger(Dawn).unwrap();
    assert!(take_log::<usize>(&mut crowd).into_iter().eq(0..66));
}

#[test]
fn an_observer_can_be_skipped_fail_and_have_a_derived_parameter() {
    #[derive(ecs::SystemParam)]
    struct Blow<'a> {
        hit: On<'a, Hit>,
        armor: ecs::Single<'a, &'a Armor>,
    }
    #[system]
    fn absorb(blow: Blow) -> Result<(), String> {
        if blow.hit.0 > blow.armor.0 { Err(format!("{} is too much", blow.hit.0)) } else { Ok(()) }
    }
    world! { struct Duel { components: [Armor], observers: [absorb] } }

    let mut duel = Duel::default();
    duel.trigger(Hit(9)).unwrap();
    duel.spawn(Armor(2));
    [1, 3].into_iter().for_each(|force| duel.trigger(Hit(force)).unwrap());
    assert!(duel.system_errors().iter().map(ToString::to_string).eq(["`absorb` failed: 3 is too much"]));
}

#[test]
fn a_disabled_entity_is_observed() {
    #[system]
    fn bury(
        old: On<Removing<Armor>>,
        seen: Query<&Armor>,
        all: Query<&Armor, ecs::IncludeDisabled>,
        mut log: ResMut<Log<bool>>,
    ) {
        log.0.extend([seen.get(old.entity()).is_some(), all.get(old.entity()).is_some()]);
    }
    world! { struct Yard { components: [Armor], resources: [Log<bool>], observers: [bury] } }

    let mut yard = Yard::default();
    let sleeper = yard.spawn(Armor(1));
    yard.disable(sleeper).unwrap();
    yard.despawn(sleeper).unwrap();
    assert_eq!(take_log::<bool>(&mut yard), [false, true]);
}

#[test]
fn instances_that_are_spelled_alike_are_one_observer_only_if_their_types_are_the_same() {
    #[system]
    fn tally<E: 'static>(on: On<E>, mut calls: ResMut<u32>, mut commands: Commands<Hall>) {
        *calls += 1;
        commands.despawn(on.entity());
    }
    mod bell {
        pub struct Ring;
    }
    mod phone {
        pub struct Ring;
    }
    module! { trait Tower { observers: [tally::<bell::Ring>] } }
    world! { struct Hall { resources: [u32], include: [Tower], observers: [tally::<phone::Ring>, tally::<bell::Ring>] } }

    let mut hall = Hall::default();
    hall.trigger(bell::Ring).unwrap();
    assert_eq!(*hall.resource::<u32>(), 1);
    hall.trigger(phone::Ring).unwrap();
    assert_eq!(*hall.resource::<u32>(), 2);
    assert_eq!(crate::skipped(&hall), [("tally::<Ring>", "despawn"); 2]);
}
