//! Every way to write a component, for a plain one and for one that is compared.

use crate::support::{Log, take_log};
use ecs::prelude::*;

#[derive(Component)]
struct Plain(i32);
#[derive(Component, Clone, PartialEq)]
#[component(compare)]
struct Compared(i32);
#[derive(Component)]
struct Chosen;
#[derive(Default)]
struct Goal(i32);

#[system]
#[filter(With<Chosen>)]
fn by_reference(#[write] p: &mut Plain, #[write] c: &mut Compared, goal: Res<Goal>) {
    (p.0, c.0) = (goal.0, goal.0);
}

#[system]
fn by_guard(#[write] mut p: Mut<Plain>, #[write] mut c: Mut<Compared>, #[read] on: Option<&Chosen>, goal: Res<Goal>) {
    if on.is_some() {
        (p.0, c.0) = (goal.0, goal.0);
    }
}

#[system]
#[filter(With<Chosen>)]
fn by_option(#[write] p: Option<&mut Plain>, #[write] c: Option<Mut<Compared>>, goal: Res<Goal>) {
    (p.unwrap().0, c.unwrap().0) = (goal.0, goal.0);
}

#[system(parallel)]
#[filter(With<Chosen>)]
fn by_parallel(#[write] p: &mut Plain, #[write] mut c: Mut<Compared>, goal: Res<Goal>) {
    (p.0, c.0) = (goal.0, goal.0);
}

#[system(parallel(grain = 3))]
#[filter(With<Chosen>)]
fn by_grain(#[write] mut p: Mut<Plain>, #[write] c: &mut Compared, goal: Res<Goal>) {
    (p.0, c.0) = (goal.0, goal.0);
}

#[system]
fn by_query(mut chosen: Query<(&mut Plain, Mut<Compared>), With<Chosen>>, goal: Res<Goal>) {
    for (p, mut c) in &mut chosen {
        (p.0, c.0) = (goal.0, goal.0);
    }
}

#[system]
#[filter(With<Chosen>)]
fn by_command(entity: Entity, goal: Res<Goal>, mut commands: Commands<Game>) {
    commands.insert(entity, (Plain(goal.0), Compared(goal.0)));
}

#[system]
#[filter(Changed)]
fn changed<C: Component>(entity: Entity, #[read] _value: &C, mut log: ResMut<Log<Entity>>) {
    log.0.push(entity);
}

#[system]
#[filter(Or<(Added<Plain>, Added<Compared>)>)]
fn added(entity: Entity, mut log: ResMut<Log<Entity>>) {
    log.0.push(entity);
}

schedule! {
    ByReference { stage only { by_reference } }
    ByGuard { stage only { by_guard } }
    ByOption { stage only { by_option } }
    ByParallel { stage only { by_parallel } }
    ByGrain { stage only { by_grain } }
    ByQuery { stage only { by_query } }
    ByCommand { stage only { by_command } }
    SeePlain { stage only { changed::<Plain> } }
    SeeCompared { stage only { changed::<Compared> } }
    SeeAdded { stage only { added } }
}

world! {
    struct Game {
        components: [Plain, Compared, Chosen],
        resources: [Goal, Log<Entity>],
        schedules: [
            ByReference, ByGuard, ByOption, ByParallel, ByGrain, ByQuery, ByCommand, SeePlain, SeeCompared, SeeAdded,
        ],
    }
}

impl Game {
    fn references(&mut self) -> Query<'_, (&mut Plain, &mut Compared), With<Chosen>> {
        self.query_filtered_mut()
    }

    fn guards(&mut self) -> Query<'_, (Mut<'_, Plain>, Mut<'_, Compared>), With<Chosen>> {
        self.query_filtered_mut()
    }

    fn seen_by<S>(&mut self) -> Vec<Entity>
    where
        Self: ecs::Runs<S>,
    {
        self.run::<S>();
        take_log(self)
    }

    /// The entities with a changed `Plain`, with a changed `Compared`, and with either added.
    fn report(&mut self) -> [Vec<Entity>; 3] {
        [self.seen_by::<SeePlain>(), self.seen_by::<SeeCompared>(), self.seen_by::<SeeAdded>()]
    }
}

/// A world whose values are 0 and whose observers are up to date, and its chosen entities:
/// single ones, a run, a full block, and one that is far off.
fn settled() -> (Game, Vec<Entity>) {
    let mut game = Game::default();
    let mut ids = game.spawn_batch((0..4200).map(|_| (Plain(0), Compared(0))));
    assert_eq!(game.report(), [ids.clone(), ids.clone(), ids.clone()]);
    ids.retain(|id| matches!(id.index(), 0 | 5 | 50..=140 | 4199));
    ids.iter().for_each(|&id| game.insert(id, Chosen).unwrap());
    (game, ids)
}

/// Checks a path that sets both components of the chosen entities to a value.
fn check(path: fn(&mut Game, &[Entity], i32)) {
    let (mut game, chosen) = settled();
    let mut report_after = |values: &[i32]| {
        for &value in values {
            game.resource_mut::<Goal>().0 = value;
            path(&mut game, &chosen, value);
            assert!(chosen.iter().all(|&id| game.get::<Plain>(id).unwrap().0 == value));
        }
        game.report()
    };
    let (both, plain_only) = ([chosen.clone(), chosen.clone(), vec![]], [chosen.clone(), vec![], vec![]]);
    assert_eq!(report_after(&[1]), both, "written once");
    assert_eq!(report_after(&[]), [[]; 3], "not written again");
    assert_eq!(report_after(&[2, 3, 4]), both, "written often");
    assert_eq!(report_after(&[4]), plain_only, "written with an equal value");
    assert_eq!(report_after(&[5, 4]), plain_only, "written, and then written back");
}

macro_rules! paths {
    ($($name:ident: $path:expr;)*) => {$(
        #[test]
        fn $name() {
            check($path);
        }
    )*};
}

paths! {
    set_is_a_change: |game, ids, n| for &id in ids {
        game.set(id, Plain(n)).and(game.set(id, Compared(n))).unwrap();
    };
    an_overwriting_insert_is_a_change: |game, ids, n| for &id in ids {
        game.insert(id, (Plain(n), Compared(n))).unwrap();
    };
    a_write_through_get_mut_is_a_change: |game, ids, n| for &id in ids {
        game.get_mut::<Plain>(id).unwrap().0 = n;
        game.get_mut::<Compared>(id).unwrap().into_inner().0 = n;
    };
    a_reference_from_next_is_a_change: |game, _, n| for (p, c) in game.references() {
        (p.0, c.0) = (n, n);
    };
    an_optional_item_from_next_is_a_change: |game, _, n| {
        for (p, c) in game.query_filtered_mut::<(Option<&mut Plain>, Option<Mut<Compared>>), With<Chosen>>() {
            (p.unwrap().0, c.unwrap().0) = (n, n);
        }
    };
    a_reference_from_a_fold_is_a_change: |game, _, n| {
        game.references().iter_mut().for_each(|(p, c)| (p.0, c.0) = (n, n));
    };
    a_reference_from_for_each_is_a_change: |game, _, n| game.references().for_each(|(p, c)| (p.0, c.0) = (n, n));
    a_reference_from_par_for_each_is_a_change: |game, _, n| {
        game.references().par_for_each(|(p, c)| (p.0, c.0) = (n, n));
    };
    a_reference_from_for_each_many_is_a_change: |game, ids, n| {
        game.references().for_each_many(ids.iter().copied(), |(p, c)| (p.0, c.0) = (n, n));
    };
    a_reference_from_single_mut_is_a_change: |game, ids, n| for id in ids {
        let mut one = game.references().within(id.index()..=id.index());
        let (p, c) = one.single_mut().unwrap();
        (p.0, c.0) = (n, n);
    };
    a_mutable_slice_is_a_change: |game, _, n| for (p, c) in game.references().chunks_mut() {
        p.iter_mut().zip(c).for_each(|(p, c)| (p.0, c.0) = (n, n));
    };
    a_guard_written_after_its_loop_is_a_change: |game, _, n| {
        let held: Vec<_> = game.guards().into_iter().collect();
        held.into_iter().for_each(|(mut p, mut c)| (p.0, c.0) = (n, n));
    };
    a_guard_written_in_for_each_is_a_change: |game, _, n| game.guards().for_each(|(mut p, mut c)| (p.0, c.0) = (n, n));
    a_guard_written_in_par_for_each_is_a_change: |game, _, n| {
        game.guards().par_for_each(|(mut p, mut c)| (p.0, c.0) = (n, n));
    };
    a_guard_written_after_query_get_mut_is_a_change: |game, ids, n| for &id in ids {
        let mut query = game.guards();
        let (mut p, mut c) = query.get_mut(id).unwrap();
        (p.0, c.0) = (n, n);
    };
    a_written_slice_guard_is_a_change: |game, _, n| for (mut p, mut c) in game.guards().chunks_mut() {
        p.iter_mut().zip(c.iter_mut()).for_each(|(p, c)| (p.0, c.0) = (n, n));
    };
    a_reference_parameter_is_a_change: |game, _, _| game.run::<ByReference>();
    a_written_guard_parameter_is_a_change: |game, _, _| game.run::<ByGuard>();
    an_optional_parameter_is_a_change: |game, _, _| game.run::<ByOption>();
    a_write_in_a_parallel_system_is_a_change: |game, _, _| game.run::<ByParallel>();
    a_write_in_a_piece_of_a_block_is_a_change: |game, _, _| game.run::<ByGrain>();
    a_write_through_a_query_parameter_is_a_change: |game, _, _| game.run::<ByQuery>();
    an_overwriting_command_is_a_change: |game, _, _| game.run::<ByCommand>();
}

#[test]
fn reading_through_anything_that_could_write_is_no_change() {
    let (mut game, chosen) = settled();
    let mut sum = game.get_mut::<Plain>(chosen[0]).unwrap().0;
    sum += game.references().iter().map(|(p, _)| p.0).sum::<i32>();
    sum += game.references().get(chosen[0]).unwrap().0.0;
    sum += game.references().chunks().map(|(p, _)| p[0].0).sum::<i32>();
    sum += game.references().par_reduce(|(p, _)| p.0, i32::max).unwrap();
    sum += game.guards().iter_mut().map(|(p, _)| p.0).sum::<i32>();
    sum += game.guards().chunks_mut().map(|(p, _)| p[0].0).sum::<i32>();
    game.guards().for_each(|(p, _)| sum += p.0);
    assert!(game.references().single_mut().is_err());
    assert_eq!((sum, game.report()), (0, Default::default()));
}

#[test]
fn only_the_references_that_were_handed_out_are_changes() {
    let (mut game, chosen) = settled();
    assert!(game.references().iter_mut().take(20).all(|(p, _)| p.0 == 0));
    assert_eq!(game.report(), [chosen[..20].to_vec(), vec![], vec![]]);
}

#[test]
fn a_compared_value_that_is_removed_and_inserted_again_is_changed() {
    let (mut game, chosen) = settled();
    game.remove::<Compared>(chosen[0]).unwrap();
    game.insert(chosen[0], Compared(0)).unwrap();
    game.despawn(chosen[1]).unwrap();
    let heir = game.spawn((Plain(0), Compared(0)));
    assert_eq!(game.report(), [vec![heir], vec![chosen[0], heir], vec![chosen[0], heir]]);
}
