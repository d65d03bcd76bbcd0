//! Pictures of the game, drawn by the processor, so that a window and a file get the same pixels.

mod canvas;
mod scene;
pub(crate) mod window;

pub use canvas::{Canvas, HEIGHT, WIDTH};
pub use scene::draw_spheres;

use crate::game::Game;

/// Draws the spheres and the readout.
pub fn draw(canvas: &mut Canvas, game: &Game) {
    draw_spheres(canvas, &game.spheres());
    for (row, line) in game.readout().iter().enumerate() {
        canvas.text(16, 14 + 22 * row, line, if row == 0 { [255.0, 205.0, 110.0] } else { [225.0, 230.0, 240.0] });
    }
    canvas.text(16, HEIGHT - 26, &game.help(), [130.0, 140.0, 165.0]);
}
