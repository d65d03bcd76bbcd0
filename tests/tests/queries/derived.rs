#![forbid(unsafe_code)]

use super::*;
use ecs::{Copied, Present, QueryData, Single, SystemParam};

#[derive(QueryData)]
struct Unit<'a> {
    entity: Entity,
    plain: &'a mut Plain,
    bonus: Option<&'a Grouped>,
}

impl Unit<'_> {
    fn grow(&mut self) {
        self.plain.0 += self.bonus.map_or(1, |bonus| bonus.0);
    }
}

#[derive(QueryData)]
struct Look<'a>(&'a Plain, Entity);

#[derive(QueryData)]
struct Nested<'a> {
    unit: Unit<'a>,
    split: Mut<'a, Split>,
}

#[derive(QueryData)]
struct Flags<'a> {
    plain: &'a Plain,
    is_player: Present<Player>,
    split: Option<Copied<Split>>,
}

#[derive(QueryData)]
struct Forever {
    plain: &'static mut Plain,
}

#[derive(QueryData)]
struct Any<'a, T: Component, D: QueryData> {
    value: &'a mut T,
    rest: D,
}

#[derive(QueryData)]
struct Reader<'a, T: Component> {
    value: &'a T,
}

#[system(parallel)]
fn grow(#[write] mut unit: Unit) {
    unit.grow();
}

#[derive(Default, Clone, Serialize, Deserialize)]
struct Secret(u32);

#[derive(SystemParam)]
pub struct Tools<'a, W: World> {
    step: Res<'a, Secret>,
    commands: Commands<'a, W>,
}

#[derive(SystemParam)]
struct Counter<'a>(Local<'a, i32>, EventReader<'a, u32>);

#[derive(SystemParam)]
struct Everything<'a> {
    counter: Counter<'a>,
    units: Query<'a, Unit<'a>, Without<Player>>,
    others: Query<'a, &'static mut Compared>,
    player: Single<'a, &'a mut Plain, With<Player>>,
}

#[system]
fn tally(mut all: Everything) {
    let events = all.counter.1.read();
    *all.counter.0 += events.len() as i32;
    events.for_each(drop);
    all.player.0 = *all.counter.0;
    all.units.for_each(|mut unit| unit.grow());
    all.others.for_each(|other| other.0 += 1);
}

module! { trait Reaping { components: [Plain], resources: [Secret = Secret(3)] } }

#[system(parallel(grain = 8))]
fn reap<W: Reaping>(entity: Entity, #[read] look: Look, mut tools: Tools<W>) {
    if (look.0.0 as u32).is_multiple_of(tools.step.0) && look.1 == entity {
        tools.commands.despawn(entity);
    }
}

schedule! {
    Grow { stage only { grow } }
    Tally { stage only { tally } }
    Reap { stage only { reap } }
}
world! {
    struct Game {
        include: [Reaping],
        components: [Grouped, Split, Compared, Player],
        events: [u32],
        schedules: [Grow, Tally, Reap],
    }
}

#[test]
fn a_struct_is_fetched_as_its_fields() {
    let mut game = Game::default();
    let all = game.spawn_batch((0..200).map(|_| Plain(0)));
    game.insert(all[7], (Grouped(5), Split(0), Player)).unwrap();
    game.run::<Grow>();
    let mut units = game.query_mut::<Unit>();
    units.iter_mut().for_each(|mut unit| unit.grow());
    units.get_mut(all[0]).unwrap().grow();
    assert_eq!(units.iter().map(|unit| unit.plain.0).sum::<i32>(), 199 * 2 + 10 + 1);
    assert_eq!(units.get(all[7]).unwrap().entity, all[7]);

    game.query_mut::<Nested>().for_each(|mut it| it.split.0 = it.unit.plain.0);
    let looks = game.query::<Look>();
    let Look(plain, entity) = looks.get(all[7]).unwrap();
    assert_eq!((plain, entity), (&Plain(10), all[7]));
    let flags = game.query::<Flags>();
    assert!(flags.iter().filter(|it| it.is_player).map(|it| (it.plain.0, it.split)).eq([(10, Some(Split(10)))]));
}

#[test]
fn a_struct_can_be_generic_or_have_no_lifetime() {
    let mut game = Game::default();
    let entity = game.spawn((Plain(1), Grouped(2)));
    game.query_mut::<Forever>().for_each(|it| it.plain.0 += 10);
    game.query_mut::<Any<Plain, &Grouped>>().for_each(|it| it.value.0 *= it.rest.0);
    let Reader { value } = game.query::<Reader<Plain>>().into_iter().next().unwrap();
    assert_eq!(value.0, 22);
    assert_eq!(game.query_mut::<Any<Plain, Entity>>().get(entity).unwrap().rest, entity);
}

#[test]
fn a_struct_of_parameters_skips_keeps_state_and_is_saved() {
    let mut game = Game::default();
    let unit = game.spawn((Plain(0), Compared(0)));
    game.send(7_u32);
    game.run::<Tally>();
    let player = game.spawn((Plain(0), Player));
    game.run::<Tally>();
    let mut game = reloaded(&game);
    game.send(7_u32);
    game.run::<Tally>();
    assert_eq!([unit, player].map(|it| game.get::<Plain>(it).unwrap().0), [2, 2]);
    assert_eq!(game.get(unit), Some(&Compared(2)));
}

#[test]
fn a_library_shares_a_struct_of_parameters_between_threads() {
    let mut game = Game::default();
    game.spawn_batch((0..30_000).map(Plain));
    game.run::<Reap>();
    assert!(game.query::<&Plain>().iter().map(|it| it.0).eq((0..30_000).filter(|n| n % 3 != 0)));
}

#[test]
fn a_struct_may_be_empty_long_or_bounded() {
    type P<'a> = &'a Plain;
    #[derive(QueryData)]
    struct Nothing;
    #[derive(QueryData)]
    struct Long<'w>(
        P<'w>,
        P<'w>,
        P<'w>,
        P<'w>,
        P<'w>,
        P<'w>,
        P<'w>,
        P<'w>,
        P<'w>,
        P<'w>,
        P<'w>,
        P<'w>,
        Mut<'w, Grouped>,
    );
    #[derive(SystemParam)]
    struct Total<'w, T = u64>
    where
        T: Default + Send,
    {
        sum: Local<'w, T>,
        all: Query<'w, (Long<'w>, Nothing)>,
    }
    #[system]
    fn add(mut total: Total<i32>) {
        total.all.for_each(|(mut long, Nothing)| {
            *total.sum += long.0.0 + long.11.0;
            long.12.0 = *total.sum;
        });
    }
    schedule! { Add { stage only { add } } }
    world! { struct Sums { components: [Plain, Grouped], schedules: [Add] } }
    let mut sums = Sums::default();
    let entity = sums.spawn((Plain(2), Grouped(0)));
    (0..2).for_each(|_| sums.run::<Add>());
    assert_eq!(sums.get(entity), Some(&Grouped(8)));
}
