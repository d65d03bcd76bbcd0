//! Systems behind a state. Each tick also passes that state's transition.

use super::{Position, Velocity, mover, run, spawned};
use crate::harness::{Suite, USUAL};
use crate::workload::schedule::{count_runs, trivial};
use crate::workload::states::*;
use ecs::Runs;
use ecs::prelude::*;

#[system]
fn play<const TENS: usize, const ONES: usize>(#[read] position: &Position) {
    trivial(position.x);
}

macro_rules! hundred {
    ($($n:literal)*) => {
        schedule! {
            set Ten<const TENS: usize> { $(play::<TENS, $n>),* }
            set TenWithConditions<const TENS: usize> { $(play::<TENS, $n> if in_state(Phase::Playing)),* }
            Together { transition Phase {} stage update if in_state(Phase::Playing) { $(Ten<$n>),* } }
            Apart { transition Phase {} stage update { $(TenWithConditions<$n>),* } }
        }
    };
}
hundred!(0 1 2 3 4 5 6 7 8 9);

world! { struct Game { components: [Position, Velocity], states: [Phase], schedules: [Together, Apart] } }

fn idle<S>(suite: &mut Suite, name: &'static str)
where
    Game: Runs<S>,
{
    let checksum = |game: &mut Game| {
        let in_menu = count_runs(|| game.run::<S>());
        game.set_state(Phase::Playing);
        let playing = count_runs(|| game.run::<S>());
        game.set_state(Phase::Menu);
        runs(in_menu + count_runs(|| game.run::<S>()), playing)
    };
    suite.case(name, "in_state", USUAL).steady(|| spawned::<Game, _>(1, mover).0, run::<Game, S>, checksum);
}

pub fn cases(suite: &mut Suite) {
    idle::<Together>(suite, IDLE_STAGE);
    idle::<Apart>(suite, IDLE_SYSTEMS);
}
