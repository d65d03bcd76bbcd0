//! The printed plan, its Mermaid graph, and `Debug` output.

use ecs::prelude::*;

#[derive(Component, Debug)]
struct Position(f32);
#[derive(Component)]
struct Velocity(f32);
#[derive(Debug, Default)]
struct Score(u32);

#[system]
fn steer(#[write] v: &mut Velocity) {
    v.0 *= 0.5;
}

#[system]
fn integrate(#[write] p: &mut Position, #[read] v: &Velocity) {
    p.0 += v.0;
}

#[system]
fn reward(mut score: ResMut<Score>) {
    score.0 += 1;
}

#[system]
fn reset(game: &mut Game) {
    game.clear();
}

schedule! {
    Tick {
        stage update in order { steer, integrate, reward if every::<2> }
        stage finish { reward -> steer -> reset }
    }
}

world! { struct Game { components: [Position, Velocity], resources: [Score], schedules: [Tick] } }

#[test]
fn the_plan_gives_the_reason_for_each_edge() {
    let expected = "\
schedule Tick
  stage update in order
    steer
    integrate
      after steer (listed order: steer writes Velocity, integrate reads it)
    if every::<2>
    reward
      after every::<2> (condition)
  stage finish
    reward
    steer
      after reward (arrow)
    reset (takes the world)
      after steer (arrow: one takes the world)
";
    assert_eq!(Game::default().plan::<Tick>().to_string(), expected);
}

#[test]
fn the_mermaid_graph_has_a_box_per_stage_and_escapes_angle_brackets() {
    let expected = r#"flowchart TD
  subgraph stage0["update"]
    s0["steer"]
    s1["integrate"]
    s0 -->|"listed order: steer writes Velocity, integrate reads it"| s1
    s2["if every::#lt;2#gt;"]
    s3["reward"]
    s2 -->|"condition"| s3
  end
  subgraph stage1["finish"]
    s4["reward"]
    s5["steer"]
    s4 -->|"arrow"| s5
    s6["reset (takes the world)"]
    s5 -->|"arrow: one takes the world"| s6
  end
  stage0 ==> stage1
"#;
    assert_eq!(Game::default().plan::<Tick>().to_mermaid(), expected);
}

#[test]
fn a_world_prints_its_counts_without_needing_debug_of_its_contents() {
    let mut game = Game::default();
    game.run::<Tick>();
    game.spawn((Position(0.0), Velocity(0.0)));
    game.spawn(Position(0.0));
    let expected = "Game { tick: 1, entities: 2, components: {Position: 2, Velocity: 1}, resources: [Score] }";
    assert_eq!(format!("{game:?}"), expected);
}

#[test]
fn an_entity_prints_its_id_and_its_components() {
    let mut game = Game::default();
    let e = game.spawn((Velocity(0.0), Position(0.0)));
    assert_eq!(format!("{e} {e:?}"), "0v1 Entity(0v1)");
    assert_eq!(format!("{:?}", game.inspect(e)), "Entity(0v1) {Position, Velocity}");
    game.despawn(e).unwrap();
    assert_eq!(format!("{:?}", game.inspect(e)), "Entity(0v1) (dead)");
}

#[test]
fn guards_print_as_their_values() {
    let mut game = Game::default();
    let e = game.spawn(Position(1.5));
    assert_eq!(format!("{:?}", game.get_mut::<Position>(e)), "Some(Position(1.5))");
    assert_eq!(format!("{:?}", game.resource_mut::<Score>()), "Score(0)");
}

#[test]
fn handles_print_their_names_without_needing_debug_of_their_contents() {
    let mut game = Game::default();
    assert_eq!(format!("{:?}", game.command_sender()), "CommandSender { .. }");
    assert_eq!(format!("{:?}", game.query::<&Velocity>()), "Query { .. }");
}
