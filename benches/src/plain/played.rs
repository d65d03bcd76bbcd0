//! The scenes, with the entities that take part packed by field, and the others left aside.

use super::battle::{Cargo, Goal, Lanes, Position, Velocity, mover};
use super::widest;
use crate::harness::{Suite, TUNED};
use crate::workload::DT;
use crate::workload::battle::{bits, place};
use crate::workload::played::{Kind, LADEN, LADEN_HEAP, Scene, scenes};

struct Packed {
    /// The number of each entity that takes part.
    numbers: Vec<usize>,
    lanes: Vec<Lanes>,
    goals: Vec<[[f32; 16]; 2]>,
    cargo: Vec<(Cargo, Position)>,
    others: Vec<(Position, Velocity)>,
}

fn setup(scene: Scene) -> Packed {
    let (numbers, mut rest): (Vec<_>, Vec<_>) = (0..scene.entities).partition(|&i| scene.chosen(i));
    rest.retain(|_| !matches!(scene.kind, Kind::Survivors | Kind::Assembled));
    let goals = numbers.chunks(16).filter(|_| scene.kind == Kind::Steering).map(|numbers| {
        let places: [_; 16] = std::array::from_fn(|at| numbers.get(at).map_or((0.0, 0.0), |&i| place(3 * i as u64)));
        [places.map(|it| it.0), places.map(|it| it.1)]
    });
    let cargo = numbers.iter().filter(|_| scene.kind == Kind::Laden).map(|&i| (Cargo::default(), mover(i).0));
    let (lanes, others) = (Lanes::of(numbers.len(), |at| mover(numbers[at])), rest.iter().map(|&i| mover(i)).collect());
    Packed { lanes, goals: goals.collect(), cargo: cargo.collect(), others, numbers }
}

/// Calls `rule` with each lane and its values, which it stores afterwards.
#[inline(always)]
fn sweep(all: &mut [Lanes], rule: impl Fn((&mut Lanes, usize), &mut Position, &mut Velocity)) {
    widest(
        #[inline(always)]
        || {
            for lanes in all {
                for at in 0..16 {
                    let (mut position, mut velocity) = lanes.get(at);
                    rule((lanes, at), &mut position, &mut velocity);
                    lanes.put(at, (position, velocity));
                }
                // Keeps the optimizer from vectorizing across groups, which takes gathers.
                std::hint::black_box(());
            }
        },
    );
}

#[inline(always)]
fn steer(lanes: &mut Lanes, goals: &[[f32; 16]; 2]) {
    let [xs, ys] = *goals;
    for at in 0..16 {
        let (position, mut velocity) = lanes.get(at);
        velocity.steer(&position, &Goal { x: xs[at], y: ys[at] });
        lanes.put(at, (position, velocity));
    }
    std::hint::black_box(());
}

fn op(kind: Kind, Packed { lanes, goals, cargo, .. }: &mut Packed) {
    match kind {
        Kind::Chain => sweep(lanes, |(lanes, at), position, velocity| {
            position.advance(velocity, DT);
            velocity.drag();
            position.confine();
            lanes.recover(at, velocity);
        }),
        Kind::Steering => widest(
            #[inline(always)]
            || {
                lanes.iter_mut().zip(&*goals).for_each(
                    #[inline(always)]
                    |(lanes, goals)| steer(lanes, goals),
                )
            },
        ),
        Kind::Laden => cargo.iter_mut().for_each(|(cargo, position)| cargo.settle(position)),
        _ => sweep(lanes, |_, position, velocity| position.advance(velocity, DT)),
    }
}

fn checksum(kind: Kind, packed: &Packed) -> u64 {
    let lanes = (0..packed.numbers.len()).map(|at| (&packed.lanes[at / 16], at % 16));
    let energies: u64 = lanes.clone().filter(|_| kind == Kind::Chain).map(|(lanes, at)| bits(lanes.energy[at])).sum();
    let movers = lanes.map(|(lanes, at)| lanes.get(at)).chain(packed.others.iter().copied());
    energies
        + movers.map(|(p, v)| p.bits() + bits(v.x)).sum::<u64>()
        + packed.cargo.iter().map(|it| it.0.bits()).sum::<u64>()
}

pub fn cases(suite: &mut Suite) {
    for scene @ Scene { name, kind, .. } in scenes() {
        suite.case(name, "packed", TUNED).steady(
            || setup(scene),
            |packed| op(kind, packed),
            |packed| checksum(kind, packed),
        );
    }
    suite.case(LADEN_HEAP, "packed", TUNED).footprint(
        LADEN.entities,
        || setup(LADEN),
        |packed| checksum(LADEN.kind, packed),
    );
}
