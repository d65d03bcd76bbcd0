use super::*;

#[derive(Debug)]
struct Mute;

type Fallible = Result<(), Box<dyn std::error::Error>>;

#[system]
fn parse(text: Res<String>, mut number: ResMut<u32>) -> Fallible {
    *number = text.parse()?;
    Ok(())
}

#[system]
fn is_small(number: Res<u32>) -> Result<bool, Mute> {
    if *number == 13 { Err(Mute) } else { Ok(*number < 100) }
}

#[system]
fn count(mut runs: ResMut<i32>) {
    *runs += 1;
}

#[system(parallel(grain = 4))]
fn audit(#[write] plain: &mut Plain) -> Result<(), i32> {
    plain.0 += 1;
    if plain.0 % 1000 == 0 { Err(plain.0) } else { Ok(()) }
}

#[system]
fn follow(#[edge] _edge: &ChildOf, #[target] parent: &Plain) -> Result<(), String> {
    Err(format!("parent {}", parent.0))
}

#[system]
fn nest(game: &mut Game) -> Result<(), &'static str> {
    game.run::<Parse>();
    Err("outer")
}

schedule! {
    Parse { stage only { parse -> count if is_small } }
    Audit { #[fused] stage only { audit -> follow } }
    Nest { stage first { parse } stage second { nest } }
    Draw { stage only { draw } }
}

#[system]
fn draw() -> Result<(), Mute> {
    Err(Mute)
}

world! {
    struct Game {
        components: [Plain],
        resources: [String, u32, i32],
        relations: [ChildOf],
        schedules: [Parse, Audit, Nest],
        views: [Draw],
    }
}

fn errors(game: &Game) -> Vec<(&str, &str)> {
    game.system_errors().iter().map(|error| (error.system, &*error.message)).collect()
}

const EMPTY: (&str, &str) = ("parse", "cannot parse integer from empty string");

#[test]
fn the_run_goes_on_and_only_the_last_one_is_listed() {
    let mut game = Game::default();
    game.run::<Parse>();
    assert_eq!((errors(&game), *game.resource::<i32>()), (vec![EMPTY], 1));
    let (failed, checksum) = (game.snapshot(), game.checksum());
    assert_eq!(reloaded(&game).checksum(), checksum);
    game.resource_mut::<String>().push('1');
    game.run::<Parse>();
    assert_eq!((errors(&game), *game.resource::<i32>()), (vec![], 2));
    game.restore(&failed);
    assert_eq!(errors(&game), [EMPTY]);
}

#[test]
fn a_condition_that_fails_does_not_hold() {
    let mut game = Game::default();
    game.resource_mut::<String>().push_str("13");
    game.run::<Parse>();
    assert_eq!((errors(&game), *game.resource::<i32>()), (vec![("is_small", "Mute")], 0));
}

#[test]
fn errors_of_entities_come_in_order_on_any_number_of_threads() {
    for threads in [1, 4] {
        let mut game = Game::default();
        let all = game.spawn_batch((0..50_000).map(Plain));
        game.relate(all[0], all[1], ChildOf).unwrap();
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| game.run::<Audit>());
        let expected = (1..=50).map(|n| format!("`audit` failed: {n}000")).chain(["`follow` failed: parent 2".into()]);
        assert!(game.system_errors().iter().map(ToString::to_string).eq(expected));
        assert_eq!(game.get(all[49_999]), Some(&Plain(50_000)));
    }
}

#[test]
fn a_nested_run_adds_to_the_list_and_a_view_starts_its_own() {
    let mut game = Game::default();
    game.run::<Nest>();
    assert_eq!(errors(&game), [EMPTY, EMPTY, ("nest", "outer")]);
    (0..2).for_each(|_| game.run::<Draw>());
    assert_eq!(errors(&game), [("draw", "Mute")]);
}
