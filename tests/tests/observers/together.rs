//! Observers, states, disabled entities, clones, partitions and indexes in one world with every layout. A world that
//! skips blocks by their epochs and uses threads must agree with one that was just loaded and uses none, with its
//! snapshots, and with its replica.

use ecs::prelude::*;
use ecs::{
    DespawnOnExit, Disabled, InTurn, IncludeDisabled, Index, NextState, On, Params, RelationsMut, Removing, Single,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[component(compare, versioned)]
struct Health(u32);
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
struct Age(u32);
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Mass(u32);
#[derive(Component, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Name(String);
#[derive(Component, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(requires(Age), stamped)]
struct Cell(u32);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Bag(Vec<u32>);
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(split)]
struct Spot {
    x: u32,
    y: u32,
}
#[derive(Relation, Clone, Copy, Serialize, Deserialize)]
struct Owes(u32);
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Level(u32);
#[derive(Clone, Serialize, Deserialize)]
struct Died(Entity);
#[derive(Clone, Default, Serialize, Deserialize)]
struct Story(u64);
impl Story {
    fn add(&mut self, n: impl Into<u64>) {
        self.0 = self.0.wrapping_mul(31).wrapping_add(n.into());
    }
}
struct Hit(u32);

#[system]
fn wound(hit: On<Hit>, mut all: Query<&mut Health>, mut debts: RelationsMut<Owes>, mut commands: Commands<Game>) {
    let first = debts.read_only().targets(hit.entity()).next().map(|it| it.0);
    if let Some(to) = first {
        debts.get_mut(hit.entity(), to).unwrap().0 += 1;
    }
    let Some(health) = all.get_mut(hit.entity()) else { return };
    health.0 = health.0.saturating_sub(hit.0);
    if health.0 == 0 {
        commands.despawn(hit.entity());
    }
}

#[system]
fn succeed(
    old: On<Removing<Health>>,
    mut heirs: Local<u32>,
    mut spawner: Spawner<Game>,
    mut died: EventWriter<Died>,
    mut next: NextState<Level>,
) {
    *heirs += 1;
    died.send(Died(old.entity()));
    match *heirs % 9 {
        0 => _ = spawner.spawn_clone(old.entity(), ()),
        1 => _ = spawner.spawn_child(old.entity(), Age(1)),
        2 => {
            let heir = spawner.spawn(Cell(*heirs % 5));
            spawner.disable(heir);
        }
        3 => next.set(Level(*heirs % 4)),
        _ => {}
    }
}

#[system]
fn settle(new: On<Added<Cell>>, cells: Index<Cell>, hurt: Query<Entity, Changed<Health>>, mut story: ResMut<Story>) {
    story.add(cells.get(&Cell(1)).len() as u64 + hurt.count() as u64 + u64::from(new.entity().index()));
}

/// The positions in their pool of the threads that have run `grow`.
static GROWERS: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

#[system(parallel(grain = 16))]
fn grow(entity: Entity, #[write] age: &mut Age, #[read] mass: &Mass, mut commands: Commands<Game>) {
    age.0 += mass.0;
    // Only a slow loop is shared out.
    if let Some(thread) = rayon::current_thread_index().filter(|_| entity.index().is_multiple_of(8)) {
        GROWERS.lock().unwrap().insert(thread);
        std::thread::sleep(Duration::from_micros(200));
    }
    if age.0.is_multiple_of(61) {
        commands.trigger_on(entity, Hit(2));
    }
}

#[system]
fn dream(mut all: Query<&mut Age, Disabled>) {
    all.for_each(|age| age.0 += 1);
}

#[system]
fn notice(mut turn: InTurn<Query<Entity, Changed<Health>>, Query<Mut<Health>, With<Cell>>>, mut story: ResMut<Story>) {
    turn.first().for_each(|it| story.add(it.index()));
    turn.second().for_each(|mut it| {
        if it.0.is_multiple_of(7) {
            it.0 += 1
        }
    });
}

#[system]
fn lonely(one: Single<Entity, Changed<Name>>, mut story: ResMut<Story>) {
    story.add(one.index());
}

#[system]
fn greet(all: Query<Entity, Added<Mass>>, mut story: ResMut<Story>) {
    all.iter().for_each(|it| story.add(it.index()));
}

#[system]
fn mourn(game: &mut Game, mut params: Params<Game, (EventReader<Died>, Local<u32>)>) {
    let n = params.with(game, |(mut died, mut total)| {
        *total += died.read().count() as u32;
        *total
    });
    game.resource_mut::<Story>().add(n);
}

#[system]
fn populate(level: Res<Level>, mut commands: Commands<Game>) {
    commands.spawn_batch((0..3).map(|_| (Health(3), DespawnOnExit(*level))));
}

schedule! { Tick {
    transition Level { enter _ { populate } }
    stage update in order { grow, dream, notice, lonely }
    stage late if in_state(Level(0 | 1)) else discard { greet }
    stage last { mourn }
} }

world! { #[derive(Clone)] struct Game {
components: [Health, Age, Mass, #[inert] Name, Cell, Bag, Spot], groups: [(Age, Mass, Bag)], sectors: [(Name, Cell)], indexes: [Cell, Name],
relations: [Owes], include: [ecs::Hierarchy], resources: [Story], states: [Level], events: [Died],
observers: [wound, succeed, settle], schedules: [Tick] } }

#[derive(Clone)]
struct Dice(u64);
impl Dice {
    fn roll(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n.max(1)
    }
}

/// Makes one call, and returns its number. It may well be refused.
fn act(game: &mut Game, dice: &mut Dice) -> usize {
    let all: Vec<_> = game.query_filtered::<Entity, IncludeDisabled>().iter().collect();
    let n = dice.roll(20) as u32;
    let op = if all.len() < 3 { 0 } else { dice.roll(26) };
    let [a, b] = [(); 2].map(|()| all.get(dice.roll(all.len())).copied());
    let mut bundle = || {
        let mut maybe = || dice.roll(2) == 0;
        (
            maybe().then_some(Health(n + 1)),
            maybe().then(|| (Age(n), Mass(n), Bag(vec![n]))),
            maybe().then(|| Name((n % 4).to_string())),
            maybe().then_some(Cell(n % 3)),
            maybe().then_some(Spot { x: n, y: 1 }),
        )
    };
    if op == 0 {
        let len = if all.len() < 400 { n * 6 } else { 1 };
        game.spawn_batch((0..len).map(|_| bundle()));
        return 0;
    }
    let (a, b) = (a.unwrap(), b.unwrap());
    match op {
        1 => _ = game.spawn_child(a, bundle()),
        2 => _ = game.place_child(a, n as usize % 3, b),
        3 => _ = game.spawn_clone(a, bundle()),
        4 => _ = game.despawn(a),
        5 | 6 => _ = game.disable(a),
        7 => {
            let off = game.query_filtered::<Entity, Disabled>().iter().next();
            off.into_iter().for_each(|it| game.enable(it).unwrap());
        }
        8 => _ = game.insert_if_absent(a, bundle()),
        9 => _ = game.insert(a, bundle()),
        10 => _ = game.remove_bundle::<(Mass, Cell, Health)>(a),
        11 => _ = game.trigger_on(a, Hit(n)),
        12 => _ = game.relate(a, b, Owes(n)),
        13 | 14 => game.run::<Tick>(),
        15 => game.set_state(Level(n % 4)),
        16 => {
            if let Ok([x, y]) = game.query_filtered_mut::<&mut Age, IncludeDisabled>().get_many_mut([a, b]) {
                x.0 += 1;
                y.0 += 2
            }
        }
        17 => game.query_filtered_mut::<(&mut Spot, Option<Mut<Health>>), Disabled>().for_each_pair(
            |(first, health), (second, _)| {
                second.x ^= first.x;
                health.filter(|_| n < 3).into_iter().for_each(|mut it| it.0 += 1);
            },
        ),
        18 => {
            let mut other = Game::default();
            other.set_id_partition(64 * n..).unwrap();
            let id = other.spawn(());
            _ = game.spawn_at(id, bundle());
        }
        19 => game.set_id_partition(if n < 10 { 0..1 << 20 } else { 64 * (n - 9)..1 << 20 }).unwrap(),
        20 => {
            if n < 4 {
                game.shrink_to_fit()
            }
        }
        21 => _ = game.take::<Name>(a),
        22 => {
            let list: Vec<_> = all.iter().copied().filter(|it| it.index() / 64 == a.index() / 64).collect();
            if n < 5 {
                list.into_iter().for_each(|it| _ = game.despawn(it))
            }
        }
        23 => _ = game.set(a, Name((n % 4).to_string())),
        24 => game.query_mut::<(&mut Mass, &Age)>().for_each(|(m, _)| m.0 = (m.0 + 1) % 50),
        _ => {
            let some: Vec<_> = all.iter().copied().filter(|&it| game.has::<Spot>(it)).take(n as usize).collect();
            game.remove_batch::<Spot>(some).unwrap()
        }
    }
    op
}

fn text(game: &Game) -> String {
    serde_json::to_string(&game.save()).unwrap()
}

fn loaded(text: &str) -> Game {
    let mut game = Game::default();
    game.load(&mut serde_json::Deserializer::from_str(text)).unwrap();
    game
}

/// A line for each entity, with what a replica gets of it.
fn view(game: &Game) -> Vec<String> {
    let describe = |entity| {
        let numbers = [
            game.get::<Health>(entity).map(|it| it.0),
            game.get::<Age>(entity).map(|it| it.0),
            game.copied::<Spot>(entity).map(|it| it.x),
        ];
        let (name, is_disabled) = (game.get::<Name>(entity).map(|it| &it.0), game.is_disabled(entity));
        let children: Vec<_> = game.relations::<ChildOf>().sources(entity).map(|it| it.0).collect();
        let debts: Vec<_> = game.relations::<Owes>().targets(entity).map(|(to, sum)| (to, sum.0)).collect();
        format!("{entity:?} {numbers:?} {name:?} {is_disabled} {children:?} {debts:?}")
    };
    game.query_filtered::<Entity, IncludeDisabled>().iter().map(describe).collect()
}

fn play(seed: u64) {
    let (mut game, mut dice) = (Game::default(), Dice(seed));
    let mut kept = vec![(game.snapshot(), text(&game)); 3];
    let (mut replica, mut reader) = (Game::default(), ecs::DeltaReader::default());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2 + seed as usize).build().unwrap();
    for round in 0..40 {
        let (mut twin, mut same_dice) = (loaded(&text(&game)), dice.clone());
        twin.set_parallel(false);
        let ops: Vec<_> = (0..6)
            .map(|_| {
                act(&mut twin, &mut same_dice);
                pool.install(|| act(&mut game, &mut dice))
            })
            .collect();
        let at = format!("seed {seed} round {round} {ops:?}");
        assert!(game.checksum() == twin.checksum(), "{at}: checksum {:?}", game.diff(&twin));
        let now = text(&game);
        assert!(now == text(&twin), "{at}: text");
        for c in 0..5 {
            let scan = game.query_filtered::<(Entity, &Cell), IncludeDisabled>();
            assert!(
                game.index::<Cell>().get(&Cell(c)).eq(scan.iter().filter(|it| it.1.0 == c).map(|it| it.0)),
                "{at}: index"
            );
        }
        if seed.is_multiple_of(2) {
            replica.apply_delta(&game.delta(&mut reader)).unwrap_or_else(|e| panic!("{at}: {e}"));
            let (theirs, ours) = (view(&replica), view(&game));
            assert!(theirs == ours, "{at}: replica {:?}", theirs.iter().zip(&ours).find(|it| it.0 != it.1));
            assert!(replica.checksum() == loaded(&text(&replica)).checksum(), "{at}: replica sum");
        }
        let slot = &mut kept[dice.roll(3)];
        match dice.roll(4) {
            0 => {
                game.restore(&slot.0);
                assert!(text(&game) == slot.1, "{at}: restore");
            }
            1 | 2 => {
                game.snapshot_into(&mut slot.0);
                slot.1 = now;
            }
            _ => {}
        }
    }
}

#[test]
fn all_features_together_survive_threads_saves_snapshots_and_deltas() {
    (0..2).for_each(play);
    assert!(GROWERS.lock().unwrap().len() > 1, "the pools were used");
}
