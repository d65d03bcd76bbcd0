//! The battle with one array for each field, in one pass that selects instead of branching.

use super::widest;
use crate::harness::{Suite, TUNED};
use crate::workload::{DT, battle::*};

rules!([] [] u32);

const LANES: usize = 16;
const NO_TARGET: u32 = u32::MAX;

/// Sixteen units. A flag is a whole lane, and what is absent has a value that says so.
#[derive(Clone, Default)]
#[repr(align(64))]
pub struct Lanes {
    position: [[f32; LANES]; 3],
    velocity: [[f32; LANES]; 3],
    pub energy: [f32; LANES],
    cooldown: [u32; LANES],
}

impl Lanes {
    pub fn of(units: usize, make: impl Fn(usize) -> (Position, Velocity)) -> Vec<Self> {
        let mut all = vec![Self::default(); units.div_ceil(LANES)];
        for i in 0..units {
            let (lanes, at) = (&mut all[i / LANES], i % LANES);
            lanes.put(at, make(i));
            (lanes.energy[at], lanes.cooldown[at]) = (unit(i).4.0, unit(i).5.0);
        }
        all
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> (Position, Velocity) {
        let ([x, y, z], [dx, dy, dz]) = (&self.position, &self.velocity);
        (Position { x: x[at], y: y[at], z: z[at] }, Velocity { x: dx[at], y: dy[at], z: dz[at] })
    }

    #[inline(always)]
    pub fn put(&mut self, at: usize, (position, velocity): (Position, Velocity)) {
        let ([x, y, z], [dx, dy, dz]) = (&mut self.position, &mut self.velocity);
        (x[at], y[at], z[at], dx[at], dy[at], dz[at]) =
            (position.x, position.y, position.z, velocity.x, velocity.y, velocity.z);
    }

    /// Rests and cools one unit.
    #[inline(always)]
    pub fn recover(&mut self, at: usize, velocity: &Velocity) {
        let (mut energy, mut cooldown) = (Energy(self.energy[at]), Cooldown(self.cooldown[at]));
        energy.rest(velocity);
        cooldown.cool();
        (self.energy[at], self.cooldown[at]) = (energy.0, cooldown.0);
    }
}

/// The rest of the same units.
#[derive(Clone, Default)]
#[repr(align(64))]
struct Extras {
    goal: [[f32; LANES]; 2],
    shield: [f32; LANES],
    health: [f32; LANES],
    burning: [u32; LANES],
    cell: [u32; LANES],
    target: [u32; LANES],
    flags: [u32; LANES],
}

const HAS_GOAL: u32 = 1;
const FLIES: u32 = 2;
const HAS_SHIELD: u32 = 4;

/// Returns what the units add to the total, and a bit for each that is ready to fire.
#[inline(always)]
fn step(lanes: &mut Lanes, extras: &mut Extras, first: u32) -> (u64, u32) {
    let (mut total, mut ready) = (0, 0);
    for at in 0..LANES {
        let ((mut position, mut velocity), flags) = (lanes.get(at), extras.flags[at]);
        let (mut steered, mut lifted) = (velocity, velocity);
        steered.steer(&position, &Goal { x: extras.goal[0][at], y: extras.goal[1][at] });
        lifted.lift(&position);
        velocity.x = if flags & HAS_GOAL != 0 { steered.x } else { velocity.x };
        velocity.y = if flags & HAS_GOAL != 0 { steered.y } else { velocity.y };
        velocity.z = if flags & FLIES != 0 { lifted.z } else { velocity.z };
        velocity.drag();
        position.advance(&velocity, DT);
        position.confine();
        lanes.put(at, (position, velocity));
        lanes.recover(at, &velocity);
        let mut shield = Shield(extras.shield[at]);
        shield.recharge(&Energy(lanes.energy[at]));
        extras.shield[at] = if flags & HAS_SHIELD != 0 { shield.0 } else { 0.0 };
        // A confined number needs no saturating cast: adding 2^23 leaves its integer part in the low bits.
        let whole = |number: f32| ((number / 16.0).floor() + 8_388_608.0).to_bits() & 0xFFFF;
        let cell = Cell(whole(position.y) * 64 + whole(position.x));
        total += if cell.0 == extras.cell[at] { 0 } else { cell.bits(&Serial(first + at as u32)) as u32 };
        extras.cell[at] = cell.0;
        let (mut burning, mut health) = (Burning(extras.burning[at].max(1)), Health(extras.health[at]));
        burning.burn(&mut health);
        extras.health[at] = if extras.burning[at] > 0 { health.0 } else { extras.health[at] };
        extras.burning[at] = burning.0;
        ready |= u32::from((extras.target[at] != NO_TARGET) & (lanes.cooldown[at] == 0)) << at;
    }
    (total.into(), ready)
}

struct Battle {
    lanes: Vec<Lanes>,
    extras: Vec<Extras>,
    shots: Vec<(Position, Velocity, Shot)>,
    ready: Vec<usize>,
    total: u64,
    tick: u64,
}

impl Battle {
    fn new(units: usize) -> Self {
        assert!(units.is_multiple_of(LANES));
        let blank = Extras { health: [unit(0).3.0; LANES], cell: [unit(0).6.0; LANES], ..Extras::default() };
        let (lanes, mut extras) = (Lanes::of(units, mover), vec![blank; units / LANES]);
        for i in 0..units {
            extras[i / LANES].flags[i % LANES] =
                (u32::from(flies(i)) * FLIES) | (u32::from(is_shielded(i)) * HAS_SHIELD);
        }
        let mut battle = Self { lanes, extras, shots: Vec::new(), ready: Vec::new(), total: 0, tick: 0 };
        first_orders(units).for_each(|order| battle.obey(order));
        (0..WARM_TICKS).for_each(|_| battle.tick());
        battle
    }

    fn obey(&mut self, (unit, order): (usize, Order)) {
        let (extras, at) = (&mut self.extras[unit / LANES], unit % LANES);
        match order {
            Order::Go(x, y) => {
                (extras.goal[0][at], extras.goal[1][at], extras.flags[at]) = (x, y, extras.flags[at] | HAS_GOAL)
            }
            Order::Halt => extras.flags[at] &= !HAS_GOAL,
            Order::Attack(other) => extras.target[at] = other as u32,
            Order::Cease => extras.target[at] = NO_TARGET,
            Order::Ignite(ticks) => extras.burning[at] = ticks,
        }
    }

    fn tick(&mut self) {
        widest(
            #[inline(always)]
            || {
                for (number, (lanes, extras)) in self.lanes.iter_mut().zip(&mut self.extras).enumerate() {
                    let (total, mut ready) = step(lanes, extras, (number * LANES) as u32);
                    self.total += total;
                    while ready != 0 {
                        self.ready.push(number * LANES + ready.trailing_zeros() as usize);
                        ready &= ready - 1;
                    }
                }
            },
        );
        self.shots.retain_mut(|(position, velocity, shot)| {
            velocity.drag();
            position.advance(velocity, DT);
            position.confine();
            !shot.age()
        });
        for unit in self.ready.drain(..) {
            let place = |unit: usize| self.lanes[unit / LANES].get(unit % LANES).0;
            self.shots.push(shot(place(unit), place(self.extras[unit / LANES].target[unit % LANES] as usize)));
            let mut cooldown = Cooldown(0);
            cooldown.fires();
            self.lanes[unit / LANES].cooldown[unit % LANES] = cooldown.0;
        }
        orders(self.tick, self.lanes.len() * LANES).for_each(|order| self.obey(order));
        self.tick += 1;
    }

    fn checksum(&mut self) -> u64 {
        let unit = |(lanes, extras): (&Lanes, &Extras), at: usize| {
            lanes.get(at).0.bits() + bits(extras.health[at]) + bits(lanes.energy[at]) + bits(extras.shield[at])
        };
        let units: u64 =
            self.lanes.iter().zip(&self.extras).flat_map(|both| (0..LANES).map(move |at| unit(both, at))).sum();
        self.total + units + self.shots.iter().map(|shot| shot.0.bits()).sum::<u64>()
    }
}

pub fn cases(suite: &mut Suite) {
    for (name, units) in BATTLES {
        suite.case(name, "one pass", TUNED).steady(|| Battle::new(units), Battle::tick, Battle::checksum);
    }
}
