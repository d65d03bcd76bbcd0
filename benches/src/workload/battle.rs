//! A whole tick of a game that has been played for a while. The case is `steady`.
//!
//! Setup: `unit(i)` for each `i` below the size, which is then given `Flying` if it [`flies`] and a `Shield` if it
//! [`is_shielded`]; each of [`first_orders`]; then [`WARM_TICKS`] ops. From then on half of the units have a goal, a
//! fifth a target, and a tenth burn, however long the run goes on.
//!
//! Op: 14 systems in this order, each a method of `rules!`. All commands are applied after the last.
//!
//! | System | For each entity with | Does |
//! |---|---|---|
//! | steer | `Velocity`, `Position`, `Goal` | `Velocity::steer` |
//! | lift | `Velocity`, `Position`, `Flying` | `Velocity::lift` |
//! | drag | `Velocity` | `Velocity::drag` |
//! | advance | `Position`, `Velocity` | `Position::advance`, with the step from a resource |
//! | confine | `Position` | `Position::confine` |
//! | rest | `Energy`, `Velocity` | `Energy::rest` |
//! | recharge | `Shield`, `Energy` | `Shield::recharge` |
//! | cool | `Cooldown` | `Cooldown::cool` |
//! | locate | `Cell`, `Position` | writes `Position::cell` if that differs |
//! | burn | `Burning`, `Health` | `Burning::burn`, and removes it when that says so |
//! | expire | `Shot` | `Shot::age`, and despawns it when that says so |
//! | fire | `Target`, `Cooldown`, `Position` | if `Cooldown::fires`, spawns a `shot` at the target's `Position` |
//! | tally | a changed `Cell`, `Serial` | adds `Cell::bits` to a total |
//! | command | | queues the [`orders`] of the tick |
//!
//! Checksum: the total, plus the `bits` of each `Position`, `Health`, `Energy` and `Shield`.

use super::hash;

/// The names, with their numbers of units.
pub const BATTLES: [(&str, usize); 3] = [("battle_10k", 10_000), ("battle_100k", 100_000), ("battle_1m", 1_000_000)];
/// Ticks in the setup.
pub const WARM_TICKS: u64 = 500;
/// For how many ticks a unit burns.
const BURN_TICKS: u32 = 60;

/// What happens to a unit.
#[derive(Clone, Copy)]
pub enum Order {
    /// It gets a goal at this place.
    Go(f32, f32),
    /// It loses its goal, if it has one.
    Halt,
    /// It gets the unit with this number as its target.
    Attack(usize),
    /// It loses its target, if it has one.
    Cease,
    /// It burns for this many ticks.
    Ignite(u32),
}

/// Whether unit `i` flies.
pub fn flies(i: usize) -> bool {
    hash(i as u64).is_multiple_of(10)
}

/// Whether unit `i` has a shield.
pub fn is_shielded(i: usize) -> bool {
    (hash(i as u64) >> 32).is_multiple_of(5)
}

/// A place on the field, which is 1,024 wide.
#[inline]
pub fn place(seed: u64) -> (f32, f32) {
    let bits = hash(seed);
    ((bits % 65_536) as f32 / 64.0, (bits >> 48) as f32 / 64.0)
}

#[inline]
fn order(kind: u64, seed: u64, units: usize) -> Order {
    let bits = hash(seed);
    match kind {
        0 if bits.is_multiple_of(2) => Order::Go(place(bits).0, place(bits).1),
        0 => Order::Halt,
        1 if bits.is_multiple_of(5) => Order::Attack((bits >> 32) as usize % units),
        1 => Order::Cease,
        _ => Order::Ignite(BURN_TICKS),
    }
}

/// The orders that give goals and targets the shares that they then keep.
pub fn first_orders(units: usize) -> impl Iterator<Item = (usize, Order)> {
    (0..2 * units).map(move |at| (at / 2, order(at as u64 % 2, !(at as u64), units)))
}

/// The orders of a tick, for one unit in 200.
#[inline]
pub fn orders(tick: u64, units: usize) -> impl Iterator<Item = (usize, Order)> {
    (0..units as u64 / 200).map(move |nth| {
        let bits = hash(tick << 32 | nth);
        ((bits >> 32) as usize % units, order(bits % 3, bits, units))
    })
}

/// Defines the components and their rules. The second list of attributes is for those that may be split.
macro_rules! rules {
    ([$($attr:tt)*] [$($wide:tt)*] $entity:ty) => {
        $crate::workload::components::component!([$($attr)* $($wide)*] Position { pub x: f32, pub y: f32, pub z: f32 });
        $crate::workload::components::component!([$($attr)* $($wide)*] Velocity { pub x: f32, pub y: f32, pub z: f32 });
        $crate::workload::components::component!([$($attr)* $($wide)*] Goal { pub x: f32, pub y: f32 });
        $crate::workload::components::component!([$($attr)*] Serial(pub u32););
        $crate::workload::components::component!([$($attr)*] Health(pub f32););
        $crate::workload::components::component!([$($attr)*] Energy(pub f32););
        $crate::workload::components::component!([$($attr)*] Cooldown(pub u32););
        $crate::workload::components::component!([$($attr)*] Cell(pub u32););
        $crate::workload::components::component!([$($attr)* $($wide)*] Shield(pub f32););
        $crate::workload::components::component!([$($attr)*] Burning(pub u32););
        $crate::workload::components::component!([$($attr)*] Shot(pub u32););
        $crate::workload::components::component!([$($attr)*] Flying;);
        $crate::workload::components::component!([$($attr)*] Cargo(pub [f32; 32]););

        #[allow(dead_code)]
        #[derive(Clone, Copy)]
        $($attr)*
        pub struct Target(pub $entity);

        pub fn mover(i: usize) -> (Position, Velocity) {
            let ((x, y), (dx, dy)) = ($crate::workload::battle::place(i as u64), $crate::workload::battle::place(!(i as u64)));
            (Position { x, y, z: 0.0 }, Velocity { x: dx / 128.0 - 4.0, y: dy / 128.0 - 4.0, z: 0.5 })
        }

        pub fn unit(i: usize) -> (Position, Velocity, Serial, Health, Energy, Cooldown, Cell) {
            let (position, velocity) = mover(i);
            (position, velocity, Serial(i as u32), Health(100.0), Energy(50.0), Cooldown(i as u32 % 60), Cell(u32::MAX))
        }

        #[inline(always)]
        pub fn shot(from: Position, at: Position) -> (Position, Velocity, Shot) {
            (from, Velocity { x: (at.x - from.x) * 0.1, y: (at.y - from.y) * 0.1, z: 1.0 }, Shot(10))
        }

        impl Velocity {
            #[inline(always)]
            pub fn steer(&mut self, position: &Position, goal: &Goal) {
                let (dx, dy) = (goal.x - position.x, goal.y - position.y);
                let scale = 8.0 / (dx * dx + dy * dy + 0.01).sqrt();
                (self.x, self.y) = (dx * scale, dy * scale);
            }

            #[inline(always)]
            pub fn lift(&mut self, position: &Position) {
                self.z += (10.0 - position.z) * 0.01;
            }

            /// It tends to the wind's speed. Tending to zero would end in subnormal numbers, which are slow.
            #[inline(always)]
            pub fn drag(&mut self) {
                (self.x, self.y, self.z) = (self.x * 0.98 + 0.04, self.y * 0.98 + 0.02, self.z * 0.98 - 0.01);
            }
        }

        impl Position {
            #[inline(always)]
            pub fn advance(&mut self, velocity: &Velocity, step: f32) {
                self.x += velocity.x * step;
                self.y += velocity.y * step;
                self.z += velocity.z * step;
            }

            #[inline(always)]
            pub fn confine(&mut self) {
                (self.x, self.y, self.z) = (self.x.clamp(0.0, 1023.0), self.y.clamp(0.0, 1023.0), self.z.clamp(0.0, 64.0));
            }

            #[allow(dead_code)]
            #[inline(always)]
            pub fn cell(&self) -> Cell {
                Cell((self.y / 16.0) as u32 * 64 + (self.x / 16.0) as u32)
            }

            pub fn bits(&self) -> u64 {
                u64::from(self.x.to_bits() ^ self.y.to_bits().wrapping_add(self.z.to_bits()))
            }
        }

        impl Energy {
            #[inline(always)]
            pub fn rest(&mut self, velocity: &Velocity) {
                self.0 = (self.0 + 0.1 - (velocity.x * velocity.x + velocity.y * velocity.y) * 0.002).clamp(0.0, 100.0);
            }
        }

        impl Shield {
            #[inline(always)]
            pub fn recharge(&mut self, energy: &Energy) {
                self.0 = (self.0 + energy.0 * 0.0001).min(50.0);
            }
        }

        impl Cooldown {
            #[inline(always)]
            pub fn cool(&mut self) {
                self.0 = self.0.saturating_sub(1);
            }

            #[inline(always)]
            pub fn fires(&mut self) -> bool {
                let is_ready = self.0 == 0;
                if is_ready {
                    self.0 = 60;
                }
                is_ready
            }
        }

        impl Cell {
            #[inline(always)]
            pub fn bits(&self, serial: &Serial) -> u64 {
                u64::from(self.0 ^ serial.0)
            }
        }

        impl Burning {
            /// Tells whether it is over.
            #[inline(always)]
            pub fn burn(&mut self, health: &mut Health) -> bool {
                health.0 = if health.0 < 1.0 { 100.0 } else { health.0 - 0.5 };
                self.0 -= 1;
                self.0 == 0
            }
        }

        impl Shot {
            /// Tells whether it is over.
            #[inline(always)]
            pub fn age(&mut self) -> bool {
                self.0 -= 1;
                self.0 == 0
            }
        }

        impl Cargo {
            #[inline(always)]
            pub fn settle(&mut self, position: &Position) {
                self.0[0] += position.x;
                self.0[31] += position.y;
            }

            pub fn bits(&self) -> u64 {
                u64::from(self.0[0].to_bits() ^ self.0[31].to_bits())
            }
        }
    };
}
pub(crate) use rules;

/// The term of a `Health`, `Energy` or `Shield` in a checksum.
pub fn bits(number: f32) -> u64 {
    number.to_bits().into()
}
