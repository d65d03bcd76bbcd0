//! Requests, transitions and their blocks.

use crate::{Log, said, say};
use ecs::prelude::*;
use ecs::{DespawnOnExit, NextState};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Menu,
    Playing,
    Over {
        won: bool,
    },
}

/// Neither `Copy` nor `Default`.
#[derive(Debug, PartialEq)]
struct Level(u32, String);

#[derive(Component)]
struct Vote(Phase);

#[system(parallel(grain = 1))]
fn vote(#[read] vote: &Vote, mut next: NextState<Phase>) {
    next.set(vote.0);
}

#[system]
fn count(phase: Res<Phase>, scoped: Query<&DespawnOnExit<Phase>>, mut log: ResMut<Log>) {
    log.0 += &format!("[{:?} {}]", *phase, scoped.iter().count());
}

#[system]
fn deal(mut commands: Commands<Game>) {
    commands.spawn(DespawnOnExit(Phase::Playing));
}

#[system]
fn restart(mut next: NextState<Phase>) {
    next.set(Phase::Menu);
}

#[system]
fn start_over(game: &mut Game) {
    *game = Game::default();
}

#[system]
fn fail() {
    panic!("a block fails");
}

schedule! {
    Tick {
        stage input { vote }
        transition Phase {
            enter Phase::Menu { say::<'M'> }
            exit Phase::Menu { say::<'m'> }
            enter Phase::Playing { say::<'P'> }
            exit Phase::Playing { say::<'p'> }
            enter Phase::Over { won: true } { say::<'W'>, restart }
            enter Phase::Over { .. } | Phase::Menu in order { say::<'1'>, say::<'2'> }
        }
        stage update if in_state(Phase::Playing | Phase::Over { won: false }) { say::<'.'> }
    }
    Counting { transition Phase { exit _ { count } enter Phase::Playing { deal } enter _ { count } } }
    Levels {
        transition Level { enter Level(2.., _) if in_state(Phase::Menu) { say::<'L'> } }
        stage update { say::<'e'> if in_state(Level(number, _) if number % 2 == 0) }
    }
    Replacing { transition Phase { exit Phase::Menu { start_over } } }
    Failing { transition Phase { exit Phase::Menu { fail } } }
    Draw { stage draw { label if in_state(Phase::Menu) } }
}

#[system]
fn label(mut frames: Ctx<u32>) {
    *frames += 1;
}

world! {
    struct Game {
        components: [Vote],
        resources: [Log],
        relations: [ChildOf],
        states: [Phase, Level = Level(1, "cellar".into())],
        schedules: [Tick, Counting, Levels, Replacing, Failing],
        views: [Draw],
    }
}

fn tick(game: &mut Game) -> String {
    said::<Tick, _>(game)
}

fn started() -> Game {
    let mut game = Game::default();
    assert_eq!(tick(&mut game), "M12");
    game
}

#[test]
fn a_request_waits_for_the_transition_which_exits_and_then_enters() {
    let mut game = started();
    assert_eq!(tick(&mut game), "");
    game.set_state(Phase::Playing);
    assert_eq!(*game.resource::<Phase>(), Phase::Menu);
    assert_eq!([tick(&mut game), tick(&mut game)], ["mP.", "."]);
    game.set_state(Phase::Over { won: false });
    assert_eq!(tick(&mut game), "p12.");
}

#[test]
fn the_initial_value_is_entered_even_if_another_is_asked_for() {
    let mut game = Game::default();
    game.set_state(Phase::Playing);
    assert_eq!(tick(&mut game), "M12mP.");
}

#[test]
fn asking_for_the_current_value_does_nothing_but_cancel() {
    let mut game = started();
    let button = game.spawn(DespawnOnExit(Phase::Menu));
    game.set_state(Phase::Playing);
    game.set_state(Phase::Menu);
    assert_eq!([tick(&mut game), tick(&mut game)], ["", ""]);
    assert!(game.contains(button));
}

#[test]
fn the_last_request_wins_on_any_number_of_threads() {
    for threads in [1, 2, 8] {
        let mut game = started();
        game.set_state(Phase::Over { won: true });
        game.spawn_batch((0..20_000).map(|_| Vote(Phase::Over { won: false })));
        game.spawn(Vote(Phase::Playing));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| [(); 4].map(|()| tick(&mut game))), ["mP.", ".", ".", "."]);
    }
}

#[test]
fn what_a_block_asks_for_waits_for_the_next_transition() {
    let mut game = started();
    game.set_state(Phase::Over { won: true });
    assert_eq!([tick(&mut game), tick(&mut game)], ["mW12", "M12"]);
}

#[test]
fn scoped_entities_go_between_exit_and_enter_with_their_children() {
    let mut game = started();
    let [panel, button, score] = [Phase::Menu, Phase::Menu, Phase::Playing].map(|it| game.spawn(DespawnOnExit(it)));
    let text = game.spawn(());
    game.relate(button, panel, ChildOf).unwrap();
    game.relate(text, button, ChildOf).unwrap();
    game.set_state(Phase::Playing);
    assert_eq!(said::<Counting, _>(&mut game), "[Menu 3][Playing 2]");
    assert_eq!([panel, button, text, score].map(|it| game.contains(it)), [false, false, false, true]);
}

#[test]
fn each_state_has_its_own_transition_and_patterns_reach_into_fields() {
    let mut game = started();
    game.set_state(Level(2, "hall".into()));
    assert_eq!((tick(&mut game), game.resource::<Level>().0), (String::new(), 1));
    assert_eq!(said::<Levels, _>(&mut game), "Le");
    game.set_state(Phase::Playing);
    tick(&mut game);
    game.set_state(Level(3, "roof".into()));
    assert_eq!((said::<Levels, _>(&mut game), game.resource::<Level>().0), (String::new(), 3));
}

#[test]
fn a_block_may_replace_the_world() {
    let mut game = started();
    game.spawn(());
    game.set_state(Phase::Playing);
    game.run::<Replacing>();
    assert_eq!((game.len(), *game.resource::<Phase>()), (0, Phase::Playing));
}

#[test]
fn a_panic_on_exit_leaves_the_old_value_and_drops_the_request() {
    let mut game = started();
    game.set_state(Phase::Playing);
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| game.run::<Failing>())).unwrap_err();
    assert_eq!((tick(&mut game), *game.resource::<Phase>()), (String::new(), Phase::Menu));
}

#[test]
fn a_view_can_depend_on_a_state() {
    let (mut game, mut frames) = (started(), 0_u32);
    game.run_with::<Draw>(&mut frames);
    game.set_state(Phase::Playing);
    tick(&mut game);
    game.run_with::<Draw>(&mut frames);
    assert_eq!(frames, 1);
}

#[test]
fn the_plan_shows_transitions() {
    let plan = Game::default().plan::<Levels>();
    let expected = "\
schedule Levels
  transition Level
    enter Level(2.., _)
      if in_state(Phase::Menu)
      say::<'L'>
        after in_state(Phase::Menu) (condition)
  stage update
    if in_state(Level(number, _) if number % 2 == 0)
    say::<'e'>
      after in_state(Level(number, _) if number % 2 == 0) (condition)
";
    assert_eq!(plan.to_string(), expected);
    let nested =
        "  subgraph stage0[\"transition Level\"]\n    s0[\"despawn and change the state\"]\n    subgraph stage1[";
    assert!(plan.to_mermaid().contains(nested), "{}", plan.to_mermaid());
}

#[test]
fn a_pattern_may_name_an_imported_variant_or_a_constant() {
    use Light::Green;
    #[derive(Default, PartialEq)]
    enum Light {
        #[default]
        Green,
        Blinking(u8),
    }
    const FAST: u8 = 9;
    #[derive(Default)]
    struct Cars(u32);
    #[system]
    fn drive(mut cars: ResMut<Cars>) {
        cars.0 += 1;
    }
    schedule! { Cross { transition Light {} stage go if in_state::<Light>(Green | Light::Blinking(FAST)) { drive } } }
    world! { struct Road { resources: [Cars], states: [Light], schedules: [Cross] } }

    let mut road = Road::default();
    let cars = [Green, Light::Blinking(1), Light::Blinking(FAST)].map(|light| {
        road.set_state(light);
        road.run::<Cross>();
        road.resource::<Cars>().0
    });
    assert_eq!(cars, [1, 1, 2]);
}
