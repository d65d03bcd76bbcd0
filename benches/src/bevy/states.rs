//! Systems behind a state. States are not part of bevy_ecs, so a resource stands for one, and no transition is run.

use super::{Position, mover, single_threaded, spawned};
use crate::harness::{Suite, USUAL};
use crate::workload::schedule::{SYSTEMS, count_runs, trivial};
use crate::workload::states::*;
use bevy_ecs::prelude::*;

#[derive(Resource, Default)]
struct State(Phase);

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Play;

fn playing(state: Res<State>) -> bool {
    state.0 == Phase::Playing
}

fn play(query: Query<&Position>) {
    query.iter().for_each(|p| trivial(p.x));
}

fn checksum((world, schedule): &mut (World, Schedule)) -> u64 {
    let [before, playing, after] = [Phase::Menu, Phase::Playing, Phase::Menu].map(|phase| {
        world.resource_mut::<State>().0 = phase;
        count_runs(|| schedule.run(world))
    });
    runs(before + after, playing)
}

pub fn cases(suite: &mut Suite) {
    for name in [IDLE_STAGE, IDLE_SYSTEMS] {
        let setup = || {
            let (mut world, mut schedule) = (spawned(1, mover).0, single_threaded());
            world.init_resource::<State>();
            if name == IDLE_STAGE {
                schedule.configure_sets(Play.run_if(playing));
                (0..SYSTEMS).for_each(|_| _ = schedule.add_systems(play.in_set(Play)));
            } else {
                (0..SYSTEMS).for_each(|_| _ = schedule.add_systems(play.run_if(playing)));
            }
            (world, schedule)
        };
        suite.case(name, "run_if", USUAL).steady(setup, |(world, schedule)| schedule.run(world), checksum);
    }
}
