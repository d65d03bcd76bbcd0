//! The window and its keys.

use super::{Canvas, HEIGHT, WIDTH, draw};
use crate::game::{Action, Game};
use crate::models::Model;
use minifb::{InputCallback, Key, Window, WindowOptions};
use std::collections::HashSet;
use std::error::Error;
use std::sync::mpsc::{Sender, channel};

/// Queues key presses. Polling would miss a key that goes down and up within one slow frame.
struct Presses {
    queue: Sender<Key>,
    held: HashSet<Key>,
}

impl InputCallback for Presses {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        if !is_down {
            self.held.remove(&key);
        } else if self.held.insert(key) || key == Key::W {
            // Nobody listens once the game has ended.
            _ = self.queue.send(key);
        }
    }
}

fn action(key: Key) -> Option<Action> {
    let model_keys = [Key::Key1, Key::Key2, Key::Key3, Key::Key4, Key::Key5, Key::Key6];
    match key {
        Key::Space => Some(Action::Start),
        Key::W => Some(Action::AddSpheres),
        Key::G => Some(Action::ToggleGravity),
        Key::N => Some(Action::ToggleLaw),
        _ => model_keys.iter().position(|&other| other == key).map(|index| Action::Switch(Model::ALL[index])),
    }
}

/// Runs the game until its window is closed.
pub(crate) fn play(mut game: Game) -> Result<(), Box<dyn Error>> {
    let mut window = Window::new("Asteroids", WIDTH, HEIGHT, WindowOptions::default()).map_err(|cause| {
        format!("no display to open a window on ({cause})\nTo run without a window, add `--headless`.")
    })?;
    let (queue, presses) = channel();
    window.set_input_callback(Box::new(Presses { queue, held: HashSet::new() }));
    window.set_target_fps(60);
    let mut canvas = Canvas::default();
    while window.is_open() {
        for key in presses.try_iter() {
            if key == Key::Escape {
                return Ok(());
            } else if let Some(action) = action(key) {
                game.apply(action);
            }
        }
        game.step();
        draw(&mut canvas, &game);
        window.update_with_buffer(canvas.pixels(), WIDTH, HEIGHT)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tap_counts_and_only_w_repeats_while_held() {
        let (queue, presses) = channel();
        let mut keys = Presses { queue, held: HashSet::new() };
        for key in [Key::G, Key::W] {
            [true, true, false, true, false].into_iter().for_each(|is_down| keys.set_key_state(key, is_down));
        }
        assert_eq!(presses.try_iter().collect::<Vec<_>>(), [Key::G, Key::G, Key::W, Key::W, Key::W]);
    }
}
