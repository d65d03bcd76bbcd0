use ecs_asteroids::Setup;
use ecs_asteroids::game::{Action, Game};
use ecs_asteroids::models::Model;
use ecs_asteroids::physics::Law;

const SETUP: Setup = Setup { model: Model::Ecs, gravity: false, law: Law::Original, spheres: None, seed: 1 };

fn after(actions: &[Action]) -> Game {
    let mut game = Game::new(SETUP);
    actions.iter().for_each(|&action| game.apply(action));
    game
}

#[test]
fn nothing_exists_before_the_start() {
    let mut game = after(&[Action::AddSpheres, Action::Switch(Model::Boxed)]);
    game.step();
    assert!(game.spheres().is_empty());
    assert_eq!(game.readout(), ["Boxed objects", "0 spheres, movement", "Press Space to start"]);
}

#[test]
fn movement_starts_with_five_thousand_and_grows_by_a_thousand() {
    assert_eq!(after(&[Action::Start]).spheres().len(), 5000);
    let mut game = after(&[Action::Start, Action::AddSpheres]);
    game.step();
    let [model, spheres, time] = game.readout();
    assert_eq!((&*model, &*spheres), ("ECS, vectors and threads", "6,000 spheres, movement"));
    assert!(time.ends_with("s per frame"), "{time}");
    assert_eq!(game.spheres().len(), 6000);
}

#[test]
fn gravity_restarts_with_a_hundred_and_grows_by_a_hundred() {
    let mut game = after(&[Action::Start, Action::AddSpheres, Action::ToggleGravity]);
    assert_eq!(game.spheres().len(), 100);
    game.apply(Action::AddSpheres);
    assert_eq!(game.spheres().len(), 200);
    game.apply(Action::ToggleGravity);
    assert!(game.spheres() == after(&[Action::Start]).spheres());
}

#[test]
fn a_count_chosen_for_movement_does_not_carry_over_to_gravity() {
    let mut game = Game::new(Setup { spheres: Some(20_000), ..SETUP });
    game.apply(Action::Start);
    assert_eq!(game.spheres().len(), 20_000);
    game.apply(Action::ToggleGravity);
    assert_eq!(game.spheres().len(), 100);
}

#[test]
fn switching_model_keeps_the_spheres() {
    let mut game = after(&[Action::ToggleGravity]);
    for model in Model::ALL {
        game.step();
        let before = game.spheres();
        game.apply(Action::Switch(model));
        assert_eq!(game.spheres(), before);
        assert_eq!(game.readout()[0], model.label());
    }
}

#[test]
fn changing_the_law_keeps_the_spheres_and_changes_their_future() {
    let (mut original, mut newton) =
        (after(&[Action::ToggleGravity]), after(&[Action::ToggleGravity, Action::ToggleLaw]));
    assert_eq!(original.spheres(), newton.spheres());
    original.step();
    newton.step();
    assert_ne!(original.spheres(), newton.spheres());
}
