//! Modules, sets and schedules with parameters.

use crate::{Log, load, said, say};
use ecs::prelude::*;
use input::{Held, Input, Poll, Press};
use serde::{Deserialize, Serialize};

mod input {
    use super::*;

    pub trait Action: Copy + Send + Sync + 'static {}

    #[derive(Serialize, Deserialize)]
    pub struct Press<A: Action>(pub A);
    #[derive(Serialize, Deserialize)]
    pub struct Held<A>(pub Vec<A>);

    #[system]
    fn collect<A: Action>(mut presses: EventReader<Press<A>>, mut held: ResMut<Held<A>>) {
        held.0.extend(presses.read().map(|press| press.0));
    }

    #[system]
    fn forget<W: Input<A>, A: Action>(world: &mut W) {
        world.resource_mut::<Held<A>>().0.clear();
    }

    schedule! {
        pub set Poll<A: Action> { collect::<A> }
        pub Reset<A> where A: Action { stage only { forget::<A> } }
    }
    module! {
        pub trait Input<A> where A: Action {
            resources: [Held<A> = Held(Vec::new())],
            events: [Press<A>],
            schedules: [Reset<A>],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Jump(u8);
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Menu {
    #[default]
    Closed,
    Open,
}
impl input::Action for Jump {}
impl input::Action for Menu {}

#[system]
fn follow<S: input::Action>(held: Res<Held<S>>, mut next: ecs::NextState<S>) {
    held.0.iter().for_each(|&state| next.set(state));
}

module! {
    trait Screens<S: input::Action + Default, const N: usize> {
        include: [Input<S>],
        states: [S],
        resources: [[u8; N] = [7; N]],
    }
}
schedule! {
    Switch<S: input::Action + PartialEq> {
        stage read { Poll<S> -> follow::<S> }
        transition S { enter _ { say::<'e'> } }
    }
    Tick {
        include Switch<Menu>
        stage play if in_state(Menu::Closed) { Poll<Jump> }
    }
}
world! { struct Game { include: [Input<Jump>, Screens<Menu, 2>, Input<Menu>], resources: [Log], schedules: [Tick] } }

#[test]
fn each_instance_of_a_module_has_its_own_data_and_schedules() {
    let mut game = Game::default();
    game.send(Press(Jump(1)));
    assert_eq!(said::<Tick, _>(&mut game), "e");
    game.send(Press(Jump(2)));
    game.send(Press(Menu::Open));
    assert_eq!(said::<Tick, _>(&mut game), "e");
    assert_eq!((*game.resource::<Menu>(), *game.resource::<[u8; 2]>()), (Menu::Open, [7, 7]));
    game.run::<input::Reset<Menu>>();
    assert_eq!((game.resource::<Held<Menu>>().0.len(), &game.resource::<Held<Jump>>().0[..]), (0, &[Jump(1)][..]));
}

#[test]
fn a_save_names_an_entry_after_the_arguments() {
    let mut game = Game::default();
    game.send(Press(Jump(1)));
    game.run::<Tick>();
    game.send(Press(Jump(2)));
    let save = serde_json::to_string(&game.save()).unwrap();
    for key in ["resource:Held<Jump>", "event:Press<Menu>", "resource:NextState<Menu>", "resource:[u8; 2]"] {
        assert!(save.contains(&format!("\"{key}\"")), "{key} in {save}");
    }
    let mut loaded: Game = load(&save);
    loaded.run::<Tick>();
    assert_eq!(loaded.resource::<Held<Jump>>().0, [Jump(1), Jump(2)]);
}
