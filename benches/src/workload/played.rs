//! Single loops over populations that play has thinned or mixed, with the components of [`battle`](super::battle).
//! All cases are `steady`.
//!
//! Setup: the scene's entities, of which the [`chosen`](Scene::chosen) are then treated as its [`Kind`] says.
//! Checksum: the `bits` of each `Position`, `Energy` and `Cargo`, and of the `x` of each `Velocity`.

use super::hash;

/// What a scene has and does.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Each is a `unit`. Op: the battle's advance, drag, confine, rest and cool.
    Chain,
    /// Each is a `mover`. Op: advance, as a `for` loop over a query.
    ForLoop,
    /// Each is a `mover`, and the chosen get `Flying`. Op: advance on those.
    Tagged,
    /// Each is a `mover`, and the chosen get a `Goal` at `place(3 * i)`. Op: steer.
    Steering,
    /// Each is a `mover`. All but the chosen are despawned, and the world is shrunk. Op: advance.
    Survivors,
    /// Each is spawned with a `Serial`, and the chosen get a `mover`. Op: advance.
    Assembled,
    /// Each is a `mover`, and the chosen get a default `Cargo`. Op: `Cargo::settle`.
    Laden,
}

/// One workload.
#[derive(Clone, Copy)]
pub struct Scene {
    /// Its name.
    pub name: &'static str,
    /// What it has and does.
    pub kind: Kind,
    /// How many entities it spawns.
    pub entities: usize,
    percent: u64,
}

impl Scene {
    /// Whether entity `i` is in the scene's random share.
    pub fn chosen(self, i: usize) -> bool {
        hash(i as u64) % 100 < self.percent
    }
}

const fn scene(name: &'static str, kind: Kind, entities: usize, percent: u64) -> Scene {
    Scene { name, kind, entities, percent }
}

/// Bound by memory.
pub const CHAIN: Scene = scene("five_systems_2m", Kind::Chain, 2_000_000, 100);
/// The plainest loop.
pub const FOR_LOOP: Scene = scene("for_loop_100k", Kind::ForLoop, 100_000, 100);
/// From dense to rare.
pub const TAGGED: [Scene; 4] = [
    scene("tagged_80%", Kind::Tagged, 100_000, 80),
    scene("tagged_50%", Kind::Tagged, 100_000, 50),
    scene("tagged_10%", Kind::Tagged, 100_000, 10),
    scene("tagged_1%_of_1m", Kind::Tagged, 1_000_000, 1),
];
/// Bound by arithmetic.
pub const STEERING: [Scene; 2] =
    [scene("steering_50%", Kind::Steering, 100_000, 50), scene("steering_10%", Kind::Steering, 100_000, 10)];
/// What a long fight leaves.
pub const SURVIVORS: Scene = scene("survivors_2%_of_1m", Kind::Survivors, 1_000_000, 2);
/// Entities that are built in steps.
pub const ASSEMBLED: Scene = scene("assembled_25%", Kind::Assembled, 100_000, 25);
/// A large and rare component.
pub const LADEN: Scene = scene("cargo_1%_of_1m", Kind::Laden, 1_000_000, 1);
/// The same world as a `footprint` case.
pub const LADEN_HEAP: &str = "heap_cargo_1%_of_1m";

/// Every scene.
pub fn scenes() -> impl Iterator<Item = Scene> {
    [CHAIN, FOR_LOOP].into_iter().chain(TAGGED).chain(STEERING).chain([SURVIVORS, ASSEMBLED, LADEN])
}

/// Sets a scene up, where `rules!` is in scope and `$call!(spawn | insert | despawn, ..)` makes a library's calls.
macro_rules! populate {
    ($scene:expr, $call:ident) => {{
        use $crate::workload::played::Kind;
        let spawn = |i: usize| match $scene.kind {
            Kind::Chain => $call!(spawn, unit(i)),
            Kind::Assembled => $call!(spawn, (Serial(i as u32),)),
            _ => $call!(spawn, mover(i)),
        };
        let ids: Vec<_> = (0..$scene.entities).map(spawn).collect();
        for (i, id) in ids.into_iter().enumerate() {
            let (x, y) = $crate::workload::battle::place(3 * i as u64);
            match ($scene.kind, $scene.chosen(i)) {
                (Kind::Tagged, true) => $call!(insert, id, (Flying,)),
                (Kind::Steering, true) => $call!(insert, id, (Goal { x, y },)),
                (Kind::Survivors, false) => $call!(despawn, id),
                (Kind::Assembled, true) => $call!(insert, id, mover(i)),
                (Kind::Laden, true) => $call!(insert, id, (Cargo::default(),)),
                _ => {}
            }
        }
    }};
}
pub(crate) use populate;
