//! The view that draws a game. It only reads, and leaves no trace in snapshots or checksums.

mod canvas;
mod output;

pub use canvas::{Canvas, Ink};

use crate::sim::{Army, Game, Sight, Terrain, Tracer, Transform, Vec2, Wreck};
use ecs::prelude::*;

/// Draws the field into the largest canvas that fits in `width` by `height` pixels.
pub fn picture(game: &mut Game, width: usize, height: usize) -> Canvas {
    let mut canvas = Canvas::fitting(game.resource::<Terrain>().size(), width, height);
    game.run_with::<Draw>(&mut canvas);
    canvas
}

/// Tints each tile by the armies that see it.
#[system]
fn ground(mut canvas: Ctx<Canvas>, terrain: Res<Terrain>, units: Query<(&Army, &Sight)>) {
    let (width, height) = terrain.size();
    let index = |(x, y): (i32, i32)| (y * width + x) as usize;
    let mut seen = vec![[false; 2]; (width * height) as usize];
    for (&army, sight) in &units {
        for tile in sight.tiles().filter(|&tile| terrain.is_open(tile)) {
            seen[index(tile)][army as usize] = true;
        }
    }
    canvas.fill(|point| match terrain.is_open(point.tile()).then(|| seen[index(point.tile())]) {
        None => Ink::Rock,
        Some([false, false]) => Ink::Unseen,
        Some([true, false]) => Ink::RedSight,
        Some([false, true]) => Ink::BlueSight,
        Some([true, true]) => Ink::SharedSight,
    });
}

#[system]
fn wrecks(#[read] wreck: &Wreck, mut canvas: Ctx<Canvas>) {
    for arm in [Vec2::new(0.25, 0.25), Vec2::new(0.25, -0.25)] {
        canvas.line(wreck.0 - arm, wreck.0 + arm, Ink::Wreck);
    }
}

#[system]
fn tracers(#[read] tracer: &Tracer, mut canvas: Ctx<Canvas>) {
    canvas.line(tracer.from, tracer.to, Ink::Tracer);
}

#[system]
fn soldiers(#[read] transform: &Transform, #[read] army: &Army, mut canvas: Ctx<Canvas>) {
    let ink = if *army == Army::Red { Ink::Red } else { Ink::Blue };
    canvas.disc(transform.position, 0.35, ink);
    canvas.line(transform.position, transform.position + transform.facing * 0.7, ink);
}

schedule! {
    pub(crate) Draw {
        stage draw { ground -> wrecks -> tracers -> soldiers }
    }
}
