//! Plays a battle with `split` components and a `#[fused]` stage, and prints its plan and the time per tick.
//!
//! `cargo run --release --example battle [UNITS]`

use ecs::{Copied, prelude::*};
use std::process::ExitCode;
use std::time::Instant;

const STEP: f32 = 1.0 / 60.0;
const FIELD: f32 = 1024.0;
const MOST_UNITS: u32 = 10_000_000;

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Position {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Component, Clone, Copy, Default)]
#[component(split)]
struct Velocity {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Component, Clone, Copy)]
#[component(split)]
struct Goal {
    x: f32,
    y: f32,
}

#[derive(Component)]
struct Health(f32);

#[derive(Component)]
struct Energy(f32);

/// One unit in five has it, so its loop gains from masks.
#[derive(Component, Clone, Copy)]
#[component(split)]
struct Shield(f32);

/// Ticks until the next shot.
#[derive(Component)]
struct Cooldown(u32);

/// The square of the grid that a unit is in.
#[derive(Component, PartialEq)]
struct Cell(u32);

#[derive(Component)]
struct Flying;

#[derive(Component)]
struct Target(Entity);

/// Ticks until the fire goes out.
#[derive(Component)]
struct Burning(u32);

/// Ticks until the shot lands.
#[derive(Component)]
struct Shot(u32);

#[derive(Default)]
struct Army(Vec<Entity>);

#[derive(Default)]
struct Crossings(u64);

/// Random numbers that are the same in every run.
#[derive(Default)]
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (((self.0 >> 32) * u64::from(bound)) >> 32) as u32
    }

    fn coordinate(&mut self) -> f32 {
        self.below(1 << 16) as f32 * (FIELD / 65_536.0)
    }
}

#[system]
fn steer(#[write] velocity: &mut Velocity, #[read] at: &Position, #[read] goal: &Goal) {
    let (east, north) = (goal.x - at.x, goal.y - at.y);
    let per_length = 8.0 / (east * east + north * north + 0.01).sqrt();
    (velocity.x, velocity.y) = (east * per_length, north * per_length);
}

#[system]
#[filter(With<Flying>)]
fn lift(#[write] velocity: &mut Velocity, #[read] at: &Position) {
    velocity.z += (10.0 - at.z) * 0.01;
}

#[system]
fn drag(#[write] velocity: &mut Velocity) {
    let towards = |speed: f32, wind: f32| speed + (wind - speed) * 0.02;
    *velocity = Velocity { x: towards(velocity.x, 2.0), y: towards(velocity.y, 1.0), z: towards(velocity.z, -0.5) };
}

#[system]
fn advance(#[write] at: &mut Position, #[read] velocity: &Velocity) {
    *at = Position { x: at.x + velocity.x * STEP, y: at.y + velocity.y * STEP, z: at.z + velocity.z * STEP };
}

#[system]
fn confine(#[write] at: &mut Position) {
    *at = Position { x: at.x.clamp(0.0, FIELD), y: at.y.clamp(0.0, FIELD), z: at.z.clamp(0.0, 64.0) };
}

#[system]
fn rest(#[write] energy: &mut Energy, #[read] velocity: &Velocity) {
    energy.0 = (energy.0 + 0.1 - (velocity.x.abs() + velocity.y.abs()) * 0.02).clamp(0.0, 100.0);
}

#[system]
fn recharge(#[write] shield: &mut Shield, #[read] energy: &Energy) {
    shield.0 = (shield.0 + energy.0 * 0.001).min(50.0);
}

#[system]
fn cool(#[write] cooldown: &mut Cooldown) {
    cooldown.0 = cooldown.0.saturating_sub(1);
}

/// It writes only what differs, so that `count_crossings` sees only the units that have crossed a line.
#[system]
fn locate(#[write] mut cell: Mut<Cell>, #[read] at: &Position) {
    let now = Cell(((at.y / 16.0) as u32) << 16 | (at.x / 16.0) as u32);
    if *cell != now {
        *cell = now;
    }
}

#[system]
fn burn(unit: Entity, #[write] fire: &mut Burning, #[write] health: &mut Health, mut commands: Commands<Battle>) {
    (fire.0, health.0) = (fire.0 - 1, (health.0 - 0.1).max(1.0));
    if fire.0 == 0 {
        commands.remove::<Burning>(unit);
    }
}

#[system]
fn land(entity: Entity, #[write] shot: &mut Shot, mut commands: Commands<Battle>) {
    shot.0 -= 1;
    if shot.0 == 0 {
        commands.despawn(entity);
    }
}

/// It looks at other units' positions, so it waits until all have moved: the first fused run ends here.
#[system]
fn shoot(
    #[read] target: &Target,
    #[read] from: &Position,
    #[write] cooldown: &mut Cooldown,
    positions: Query<Copied<Position>>,
    mut commands: Commands<Battle>,
) {
    if cooldown.0 == 0
        && let Some(to) = positions.get(target.0)
    {
        cooldown.0 = 60;
        commands.spawn((*from, Velocity { x: to.x - from.x, y: to.y - from.y, z: 1.0 }, Shot(10)));
    }
}

#[system]
#[filter(Changed)]
fn count_crossings(#[read] _cell: &Cell, mut crossings: ResMut<Crossings>) {
    crossings.0 += 1;
}

/// One unit in 200 gets or loses a goal, a target or a fire.
#[system]
fn command(army: Res<Army>, mut dice: Local<Dice>, mut commands: Commands<Battle>) {
    let units = army.0.len() as u32;
    for _ in 0..units.div_ceil(200) {
        let [unit, other] = [(); 2].map(|()| army.0[dice.below(units) as usize]);
        match dice.below(10) {
            0..3 => commands.insert(unit, Goal { x: dice.coordinate(), y: dice.coordinate() }),
            3 => commands.remove::<Goal>(unit),
            4 => commands.insert(unit, Target(other)),
            5 | 6 => commands.remove::<Target>(unit),
            _ => commands.insert(unit, Burning(60)),
        }
    }
}

schedule! {
    Tick {
        #[fused]
        stage update in order {
            steer, lift, drag, advance, confine, rest, recharge, cool, locate, burn, land, shoot, count_crossings, command
        }
    }
}

world! {
    struct Battle {
        components: [Position, Velocity, Goal, Health, Energy, Shield, Cooldown, Cell, Flying, Target, Burning, Shot],
        resources: [Army, Crossings],
        schedules: [Tick],
    }
}

fn muster(units: u32) -> Battle {
    let (mut battle, mut dice) = (Battle::default(), Dice(1));
    let army = battle.spawn_batch((0..units).map(|number| {
        let at = Position { x: dice.coordinate(), y: dice.coordinate(), z: 0.0 };
        (at, Velocity::default(), Health(100.0), Energy(50.0), Cooldown(number % 60), Cell(0))
    }));
    let mut one_in = |count| army.iter().copied().filter(|_| dice.below(count) == 0).collect::<Vec<_>>();
    battle.insert_batch(one_in(10).into_iter().map(|unit| (unit, Flying))).expect("the units are alive");
    battle.insert_batch(one_in(5).into_iter().map(|unit| (unit, Shield(0.0)))).expect("the units are alive");
    battle.resource_mut::<Army>().0 = army;
    battle
}

fn play(battle: &mut Battle, ticks: u32) {
    (0..ticks).for_each(|_| battle.run::<Tick>());
}

fn main() -> ExitCode {
    let argument = std::env::args_os().nth(1).unwrap_or("100000".into());
    let Some(units @ 1..=MOST_UNITS) = argument.to_str().and_then(|text| text.parse().ok()) else {
        eprintln!("the number of units must be from 1 to {MOST_UNITS}, not {argument:?}");
        return ExitCode::FAILURE;
    };
    let mut battle = muster(units);
    let plan = battle.plan::<Tick>().to_string();
    plan.lines().filter(|line| line.contains("fused run")).for_each(|line| println!("{}", line.trim()));
    play(&mut battle, 500);
    println!(
        "After 500 ticks, of {units} units {} have a goal, {} have a target and {} burn; {} shots fly.",
        battle.query::<&Goal>().count(),
        battle.query::<&Target>().count(),
        battle.query::<&Burning>().count(),
        battle.query::<&Shot>().count(),
    );
    for (threads, name) in [(false, "one thread"), (true, "all threads")] {
        battle.set_parallel(threads);
        let start = Instant::now();
        play(&mut battle, 200);
        println!("{:.1?} per tick on {name}", start.elapsed() / 200);
    }
    println!("Units crossed a line of the grid {} times.", battle.resource::<Crossings>().0);
    ExitCode::SUCCESS
}

#[test]
fn units_steer_shoot_and_stay_on_the_field() {
    let mut battle = muster(2000);
    play(&mut battle, 200);
    assert!(battle.query::<&Shot>().count() > 0 && battle.resource::<Crossings>().0 > 2000);
    assert!(battle.query::<Copied<Position>>().iter().all(|at| (0.0..=FIELD).contains(&at.x)));
    let headings = battle.query::<(Copied<Position>, Copied<Velocity>, Copied<Goal>)>();
    let approaching = headings
        .iter()
        .filter(|(at, velocity, goal)| (goal.x - at.x) * velocity.x + (goal.y - at.y) * velocity.y > 0.0);
    assert!(approaching.count() * 10 > headings.count() * 9);
}
