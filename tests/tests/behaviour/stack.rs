//! Long functions fit a small stack, also in a build without optimization.

use ecs::prelude::*;

#[derive(Component)]
struct Place([f32; 3]);
#[derive(Component)]
struct Wall;

world! { struct Game { components: [Place, Wall] } }

macro_rules! times_four {
    ($($code:tt)*) => { $($code)* $($code)* $($code)* $($code)* };
}

fn build_level(game: &mut Game) {
    times_four! { times_four! { times_four! {
        let wall = game.spawn((Place([0.0; 3]), Wall));
        _ = game.insert(wall, Place([1.0; 3]));
        _ = game.set(wall, Place([2.0; 3]));
        _ = game.remove::<Wall>(wall);
        _ = game.get_mut::<Place>(wall);
        _ = game.query_mut::<(&mut Place, Option<&Wall>)>().get_mut(wall);
        for place in game.query_mut::<&mut Place>() {
            place.0[0] += 1.0;
        }
        _ = game.despawn(wall);
        game.spawn(Wall);
    } } }
}

#[test]
fn a_level_of_hundreds_of_calls_takes_a_quarter_of_a_megabyte_at_most() {
    let walls = std::thread::Builder::new().stack_size(256 << 10).spawn(|| {
        let mut game = Game::default();
        build_level(&mut game);
        game.len()
    });
    assert_eq!(walls.unwrap().join().unwrap(), 64);
}
