use super::*;
use ecs::{If, InTurn, Params, Single};

#[derive(Clone, Serialize, Deserialize)]
struct Storm(i32);

#[system]
fn listen(mut player: Single<&mut Plain, With<Player>>, mut keys: EventReader<i32>) {
    player.0 += keys.read().sum::<i32>();
}

#[system]
fn find(player: Option<Single<Entity, With<Player>>>, mut seen: ResMut<Seen>) {
    seen.extend(player.map(Single::into_inner));
}

#[system]
fn is_hurt(player: Single<&Plain, With<Player>>) -> bool {
    player.0 < 0
}

#[system]
fn count(mut runs: ResMut<u32>) {
    *runs += 1;
}

#[system(parallel)]
fn batter(#[write] split: &mut Split, storm: If<Res<Storm>>) {
    split.0 += storm.0;
}

#[system]
fn double(#[write] split: &mut Split) {
    split.0 *= 2;
}

#[system]
#[filter(Changed<Split>)]
fn survey(entity: Entity, _storm: If<Res<Storm>>, mut seen: ResMut<Seen>) {
    seen.push(entity);
}

#[system]
fn calm(storm: Option<ResMut<Storm>>, mut runs: ResMut<u32>) {
    match storm {
        Some(mut storm) => storm.0 -= 1,
        None => *runs += 1,
    }
}

#[system]
fn level(mut all: InTurn<Query<&Plain>, InTurn<Query<&mut Plain, With<Player>>, Query<Entity, Changed<Plain>>>>) {
    let top = all.first().iter().map(|plain| plain.0).max().unwrap_or(0);
    let changes = all.second().second().count() as i32;
    all.second().first().for_each(|player| player.0 = top + changes);
}

#[system]
fn summon(game: &mut Game, mut params: Params<Game, (Local<i32>, EventReader<i32>, EventWriter<u8>)>) {
    let next = |(mut total, mut calls, mut echoes): (Local<i32>, EventReader<i32>, EventWriter<u8>)| {
        *total += calls.read().next()?;
        echoes.send(1);
        Some(*total)
    };
    while let Some(total) = params.with(game, next) {
        game.spawn(Plain(total));
    }
}

#[system]
fn start_over<W: World + Default>(mut params: Params<W, Local<u32>>, world: &mut W) {
    params.with(world, |mut runs| *runs += 1);
    *world = W::default();
    assert_eq!(params.with(world, |runs| *runs), 0);
}

schedule! {
    Listen { stage only { listen -> find -> count if is_hurt } }
    Weather { #[fused] stage only in order { double, batter, survey } stage after { calm } }
    Level { stage only { level } }
    Summon { stage only { summon } }
    StartOver { stage only { start_over } }
}
world! {
    #[derive(Clone)]
    struct Game {
        components: [Plain, Split, Player],
        resources: [Seen, u32, Option<Storm>],
        events: [i32, #[external] u8],
        schedules: [Listen, Weather, Level, Summon, StartOver],
    }
}

#[test]
fn without_exactly_one_match_a_system_is_skipped_and_keeps_its_events() {
    let mut game = Game::default();
    game.send(-1);
    game.run::<Listen>();
    let [first, second] = [(); 2].map(|()| game.spawn((Plain(0), Player)));
    game.spawn_batch((0..100).map(Plain));
    let far = game.spawn((Plain(0), Player, Split(0)));
    game.run::<Listen>();
    game.despawn(second).unwrap();
    game.run::<Listen>();
    assert_eq!((take_seen(&mut game), *game.resource::<u32>(), game.get(first)), (vec![], 0, Some(&Plain(0))));
    game.disable(far).unwrap();
    game.send(-2);
    game.run::<Listen>();
    assert_eq!((take_seen(&mut game), *game.resource::<u32>(), game.get(first)), (vec![first], 1, Some(&Plain(-3))));
}

#[test]
fn systems_wait_for_a_resource_also_in_a_fused_stage() {
    let mut game = Game::default();
    let all = game.spawn_batch((0..5000).map(|_| Split(1)));
    game.run::<Weather>();
    assert_eq!((game.copied(all[4999]), take_seen(&mut game), *game.resource::<u32>()), (Some(Split(2)), vec![], 1));
    *game.resource_mut() = Some(Storm(3));
    let mut game = reloaded(&game);
    game.run::<Weather>();
    assert_eq!((game.copied(all[4999]), take_seen(&mut game), *game.resource::<u32>()), (Some(Split(7)), all, 1));
    assert_eq!(game.resource::<Option<Storm>>().as_ref().unwrap().0, 2);
    assert!(game.plan::<Weather>().to_string().contains("survey has a change filter and may be skipped"));
}

#[test]
fn conflicting_queries_are_used_in_turn() {
    let mut game = Game::default();
    let (player, _) = (game.spawn((Plain(0), Player)), game.spawn(Plain(30)));
    (0..2).for_each(|_| game.run::<Level>());
    assert_eq!(game.get(player), Some(&Plain(32)));
}

#[test]
fn an_exclusive_system_has_state_and_events_that_are_copied_and_saved() {
    let mut game = Game::default();
    [1, 2].into_iter().for_each(|n: i32| game.send(n));
    game.run::<Summon>();
    game.send(4);
    for mut game in [game.clone(), reloaded(&game), game] {
        (0..2).for_each(|_| game.run::<Summon>());
        assert!(game.query::<&Plain>().iter().map(|plain| plain.0).eq([1, 3, 7]));
        assert_eq!(game.drain::<u8>().len(), 3);
    }
}

#[test]
fn the_parameters_of_an_exclusive_system_are_those_of_the_world_that_replaced_its_own() {
    let mut game = Game::default();
    game.spawn(Player);
    game.run::<StartOver>();
    assert!(game.is_empty());
}
