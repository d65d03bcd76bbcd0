//! Tests of the game, as a library and as a program. All sockets are on loopback.

mod battle;
mod command_line;
mod network;
mod process;
mod rollback;
mod upkeep;

use ecs::prelude::*;
use ecs_rts::sim::{Army, Game, Setup, Terrain, Upkeep, Vec2, soldier};

/// Long enough for units to die.
const SKIRMISH: Setup = Setup { units: 200, ticks: 130, seed: 7 };

fn play(game: &mut Game, setup: Setup, ticks: u32) {
    for _ in 0..ticks {
        game.step(setup.orders(game.played()));
    }
}

fn empty_field() -> Game {
    Game::new(Setup { units: 0, ..SKIRMISH })
}

/// Spawns two enemies at the ends of the first row of tiles that looks like `row`, with `#` for rock.
fn duel(game: &mut Game, row: &str) -> [Entity; 2] {
    let terrain = game.resource::<Terrain>();
    let fits = |&(x, y): &(i32, i32)| (x..).zip(row.chars()).all(|(x, tile)| terrain.is_open((x, y)) == (tile != '#'));
    let (x, y) = terrain.tiles().find(fits).expect("the field has such a row");
    let ends = [(Army::Red, x), (Army::Blue, x + row.len() as i32 - 1)];
    let units = ends.map(|(army, x)| game.spawn(soldier(army, Vec2::centre_of((x, y)))));
    game.run::<Upkeep>();
    units
}
