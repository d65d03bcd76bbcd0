//! Baseline and wide vectors give the bits of plain scalar code.

use ecs::VectorWidth;
use ecs::prelude::*;
use glam::Vec3;

#[derive(Component, Clone, Copy)]
struct Position(Vec3);
#[derive(Component, Clone, Copy)]
struct Velocity(Vec3);
#[derive(Default)]
struct Sum(f32);

/// A multiplication and an addition, which round differently if they are fused.
#[system]
fn integrate(#[write] p: &mut Position, #[read] v: &Velocity) {
    p.0 += v.0 * 0.016_7;
}

#[system(parallel)]
fn attract(#[read] p: &Position, #[write] v: &mut Velocity) {
    v.0 -= p.0 / (p.0.length() + 0.1);
}

/// A sum, which rounds differently if it is regrouped.
#[system]
fn sum_up(#[read] p: &Position, mut sum: ResMut<Sum>) {
    sum.0 += p.0.x;
}

schedule! { Tick { stage only { integrate -> (attract, sum_up) } } }
world! { struct Game { components: [Position, Velocity], resources: [Sum], schedules: [Tick] } }

const TICKS: usize = 20;

/// Full blocks, and then blocks with holes.
fn bodies() -> impl Iterator<Item = (Position, Option<Velocity>)> {
    (0..500u16).map(|n| {
        let x = f32::from(n) * 0.37 - 60.1;
        (Position(Vec3::new(x, 1.0 / x, x * 1e-40)), (n < 200 || n % 11 > 2).then_some(Velocity(Vec3::splat(x / 3.0))))
    })
}

fn bits(positions: impl Iterator<Item = Position>, sum: &Sum) -> Vec<u32> {
    positions.flat_map(|p| p.0.to_array()).chain([sum.0]).map(f32::to_bits).collect()
}

#[test]
fn every_width_gives_the_bits_of_a_plain_loop() {
    let (mut plain, mut sum) = (bodies().collect::<Vec<_>>(), Sum(0.0));
    for _ in 0..TICKS {
        for (p, v) in &mut plain {
            if let Some(v) = v {
                integrate(p, v);
                attract(p, v);
            }
            sum_up(p, ResMut::new(&mut sum));
        }
    }
    let expected = bits(plain.into_iter().map(|(p, _)| p), &sum);

    for width in [VectorWidth::Baseline, VectorWidth::Widest] {
        let mut game = Game::default();
        game.set_vector_width(width);
        for (p, v) in bodies() {
            let e = game.spawn(p);
            v.into_iter().for_each(|v| game.insert(e, v).unwrap());
        }
        (0..TICKS).for_each(|_| game.run::<Tick>());
        assert_eq!(bits(game.query::<&Position>().iter().copied(), game.resource()), expected, "{width:?}");
    }
}

#[test]
fn the_baseline_can_be_forced() {
    let mut game = Game::default();
    game.set_vector_width(VectorWidth::Baseline);
    assert_eq!(game.vector_width(), VectorWidth::Baseline);
}

/// The variable is read once per process, so this test starts itself again with each setting.
#[test]
fn the_environment_can_force_the_baseline_and_a_typo_there_is_refused() {
    const IS_CHILD: &str = "ECS_TEST_PRINT_WIDTH";
    if std::env::var_os(IS_CHILD).is_some() {
        return eprintln!("runs with {:?}", Game::default().vector_width());
    }
    let output_with = |setting: &str| {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        child.args(["--nocapture", "the_environment_can_force_the_baseline"]);
        String::from_utf8(child.env(IS_CHILD, "1").env("ECS_VECTOR_WIDTH", setting).output().unwrap().stderr).unwrap()
    };
    assert!(output_with("baseline").contains("runs with Baseline"));
    assert!(output_with("basline").contains("ECS_VECTOR_WIDTH is `basline`; set it to `baseline` or `widest`"));
}
