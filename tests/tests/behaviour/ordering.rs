//! Stages, arrows, sets, generic systems and `#[cfg]`.

use crate::support::{Log, take_log};
use ecs::prelude::*;

#[system]
fn say<const LETTER: char>(mut log: ResMut<Log<char>>) {
    log.0.push(LETTER);
}

#[system]
fn count(mut runs: Local<u8>, mut log: ResMut<Log<char>>) {
    *runs += 1;
    log.0.push(char::from(b'0' + *runs));
}

trait Timer: Component {
    fn left(&mut self) -> &mut u32;
}

#[derive(Component)]
struct Stun(u32);
#[derive(Component)]
struct Haste(u32);

impl Timer for Stun {
    fn left(&mut self) -> &mut u32 {
        &mut self.0
    }
}

impl Timer for Haste {
    fn left(&mut self) -> &mut u32 {
        &mut self.0
    }
}

#[system]
fn expire<W: ecs::Has<T>, T: Timer>(entity: Entity, #[write] timer: &mut T, mut commands: Commands<W>) {
    *timer.left() -= 1;
    if *timer.left() == 0 {
        commands.remove::<T>(entity);
    }
}

mod elsewhere {
    use super::Log;
    use ecs::prelude::*;

    #[system]
    pub fn count(mut log: ResMut<Log<char>>) {
        log.0.push('e');
    }
}
use count as alias;

schedule! {
    set Inner { say::<'b'> -> say::<'c'> }
    set Outer { say::<'a'> -> Inner }
    Arrows { stage first { say::<'b'> -> say::<'c'>, say::<'a'> -> say::<'b'> } stage second { say::<'d'> } }
    Listed { stage only in order { say::<'c'>, say::<'a'>, say::<'b'> } }
    Overruled { stage only in order { say::<'a'>, say::<'b'> -> say::<'a'> } }
    Sets { stage only { Inner -> say::<'d'>, Outer } }
    Instances { stage first { count, count, alias } stage second { count -> elsewhere::count } }
    Timers { stage only { expire::<Stun>, expire::<Haste> } }
    Configured {
        stage first { say::<'a'> -> #[cfg(any())] missing -> say::<'b'>, #[cfg(any())] missing }
        #[cfg(any())]
        stage second { missing }
        stage empty {}
    }
}

world! {
    struct Game {
        components: [Stun, #[cfg(any())] Missing, #[cfg(test)] Haste],
        resources: [Log<char>, #[cfg(any())] Missing],
        events: [#[cfg(any())] Missing],
        include: [#[cfg(any())] Missing],
        schedules: [Arrows, Listed, Overruled, Sets, Instances, Timers, Configured, #[cfg(any())] Missing],
    }
}

fn said(run: impl FnOnce(&mut Game)) -> String {
    let mut game = Game::default();
    run(&mut game);
    take_log::<char>(&mut game).into_iter().collect()
}

#[test]
fn arrows_and_stages_give_the_order() {
    assert_eq!(said(Game::run::<Arrows>), "abcd");
}

#[test]
fn in_order_settles_conflicts_that_no_arrow_does() {
    assert_eq!(said(Game::run::<Listed>), "cab");
    assert_eq!(said(Game::run::<Overruled>), "ba");
}

#[test]
fn a_set_that_is_named_twice_runs_once() {
    assert_eq!(said(Game::run::<Sets>), "abcd");
}

#[test]
fn a_system_is_one_instance_per_stage_however_it_is_spelled() {
    assert_eq!(said(|game| (0..2).for_each(|_| game.run::<Instances>())), "11e22e");
}

#[test]
fn cfg_removes_an_entry_and_keeps_the_order_around_it() {
    assert_eq!(said(Game::run::<Configured>), "ab");
}

#[test]
fn a_generic_system_runs_for_each_of_its_arguments() {
    let mut game = Game::default();
    let e = game.spawn((Stun(1), Haste(2)));
    let ticks = [(); 2].map(|()| {
        game.run::<Timers>();
        (game.has::<Stun>(e), game.has::<Haste>(e))
    });
    assert_eq!(ticks, [(false, true), (false, false)]);
}
