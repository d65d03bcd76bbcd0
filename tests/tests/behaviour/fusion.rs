//! What shows of a `#[fused]` stage. The model test checks that its results do not.

use ecs::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

const TILE: u32 = 4096;

#[derive(Component)]
struct Count(u32);

#[derive(Component)]
struct Row(u32);

#[derive(Component)]
struct Doomed;

/// Who was called for the first entity of which tile, and where.
#[derive(Default)]
struct Trace(Mutex<Vec<(char, u32, ThreadId)>>);

impl Trace {
    fn threads(&self) -> usize {
        self.0.lock().unwrap().iter().map(|call| call.2).collect::<std::collections::HashSet<_>>().len()
    }
}

#[derive(Clone)]
struct Reached(u32);

#[system]
fn note<const NAME: char>(entity: Entity, #[read] _count: &Count, trace: Res<Trace>) {
    if entity.index().is_multiple_of(TILE) {
        trace.0.lock().unwrap().push((NAME, entity.index() / TILE, thread::current().id()));
        thread::sleep(Duration::from_millis(1));
    }
}

#[system]
fn add(entity: Entity, #[write] count: &mut Count, mut reached: EventWriter<Reached>, mut commands: Commands<Game>) {
    count.0 += 1;
    if entity.index().is_multiple_of(TILE) {
        reached.send(Reached(entity.index() / TILE));
        commands.insert(entity, Row(0));
    }
}

#[system]
#[filter(With<Doomed>)]
fn fail(#[read] _count: &Count) {
    resume_unwind(Box::new(()));
}

#[system]
#[filter(Changed)]
fn changes(#[read] _count: &Count, mut total: ResMut<u32>) {
    *total += 1;
}

#[system]
fn by_rows(#[write] row: &mut Row) {
    row.0 += 1;
}

#[system(parallel)]
fn heavy(#[read] _count: &Count) {}

#[system(parallel(grain = 8))]
fn fine(#[read] _count: &Count) {}

#[system]
fn draw<const N: u32>(#[read] count: &Count, mut canvas: Ctx<u32>) {
    *canvas += N + count.0;
}

schedule! {
    Notes { #[fused] stage update { note::<'a'> -> note::<'b'> } }
    Show { #[fused] stage update { note::<'a'> -> note::<'b'> } }
    Risky { #[fused] stage update in order { add, note::<'a'>, fail } }
    Watch { stage update { changes } }
    Mixed { #[fused] stage update in order { heavy, draw::<1>, draw::<10>, by_rows, note::<'a'>, fine } }
}

world! {
    struct Game {
        components: [Count, Row, Doomed],
        resources: [Trace, u32],
        events: [#[external] Reached],
        groups: [(Row,)],
        schedules: [Notes, Risky, Watch, Mixed],
        views: [Show],
    }
}

fn tiles(count: u32, threads: bool) -> (Game, Vec<Entity>) {
    let mut game = Game::default();
    game.set_parallel(threads);
    let ids = game.spawn_batch((0..count * TILE).map(|_| Count(0)));
    (game, ids)
}

fn in_pool(test: impl FnOnce() + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(test);
}

#[test]
fn the_systems_of_a_run_take_turns_tile_by_tile() {
    let (mut game, _) = tiles(2, false);
    game.run::<Notes>();
    let calls: Vec<_> = game.resource::<Trace>().0.lock().unwrap().iter().map(|call| (call.0, call.1)).collect();
    assert_eq!(calls, [('a', 0), ('b', 0), ('a', 1), ('b', 1)]);
}

#[test]
fn tiles_go_to_threads_except_in_a_view() {
    in_pool(|| {
        let ((mut game, _), start) = (tiles(8, true), Instant::now());
        (0..3).for_each(|_| game.run::<Show>());
        assert_eq!(game.resource::<Trace>().threads(), 1);
        while game.resource::<Trace>().threads() < 2 {
            assert!(start.elapsed() < Duration::from_secs(60), "no tile went to the other thread");
            game.run::<Notes>();
        }
    });
}

#[test]
fn a_panic_leaves_whole_tiles_marked_with_their_events_and_drops_their_commands() {
    for threads in [false, true] {
        in_pool(|| {
            let (mut game, ids) = tiles(8, threads);
            game.run::<Watch>();
            *game.resource_mut::<u32>() = 0;
            let doomed = ids[5 * TILE as usize + 7];
            game.insert(doomed, Doomed).unwrap();
            assert!(catch_unwind(AssertUnwindSafe(|| game.run::<Risky>())).is_err());

            let done: Vec<_> =
                (0..8).filter(|tile| game.get::<Count>(ids[(tile * TILE) as usize]).unwrap().0 == 1).collect();
            assert!(done.contains(&5) && (threads || done == [0, 1, 2, 3, 4, 5]), "{done:?}");
            assert_eq!(game.drain::<Reached>().map(|it| it.0).collect::<Vec<_>>(), done);
            game.run::<Watch>();
            assert_eq!((*game.resource::<u32>(), game.query::<&Row>().count()), (done.len() as u32 * TILE, 0));

            game.remove::<Doomed>(doomed).unwrap();
            game.run::<Risky>();
            assert!(game.group::<(Row,)>().entities().iter().map(|it| it.index() / TILE).eq(0..8));
        });
    }
}

#[test]
fn groups_contexts_and_parallel_systems_keep_their_own_ways() {
    let ((mut game, _), mut canvas) = (tiles(1, true), 0_u32);
    let row = game.spawn(Row(0));
    game.run_with::<Mixed>(&mut canvas);
    assert_eq!((canvas, game.get::<Row>(row).unwrap().0), (11 * TILE, 1));
    let plan = game.plan::<Mixed>();
    let text = plan.to_string();
    let reasons: Vec<_> = text.lines().filter_map(|line| Some(line.split_once("it ends because ")?.1)).collect();
    let expected = [
        "one of heavy and draw::<1> is parallel, and the other cannot be",
        "draw::<1> takes Ctx and draw::<10> takes it",
        "by_rows goes by the rows of a group",
        "fine has a grain below 64",
    ];
    assert_eq!(reasons, expected);
    assert!(plan.to_mermaid().contains("run0_1>\"fused run of draw::#lt;1#gt; (on one thread"));
}
