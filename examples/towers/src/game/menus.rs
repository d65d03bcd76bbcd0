//! The keys, and those of them that lead from one screen to another.

use ecs::NextState;
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Paused, Phase, Request};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Key {
    Up,
    Down,
    Left,
    Right,
    Start,
    Gun,
    Frost,
    Sell,
    Pause,
    Save,
    Resume,
    Menu,
    Quit,
}

impl Key {
    /// What the keyboard, and so a script, calls each.
    pub const NAMES: [(&str, Self); 13] = [
        ("up", Self::Up),
        ("down", Self::Down),
        ("left", Self::Left),
        ("right", Self::Right),
        ("enter", Self::Start),
        ("g", Self::Gun),
        ("f", Self::Frost),
        ("x", Self::Sell),
        ("p", Self::Pause),
        ("s", Self::Save),
        ("r", Self::Resume),
        ("m", Self::Menu),
        ("q", Self::Quit),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, key)| key)
    }
}

/// Before a game and after it.
#[system]
pub fn title_keys(mut keys: EventReader<Key>, mut phase: NextState<Phase>, mut requests: EventWriter<Request>) {
    for key in keys.read() {
        match key {
            Key::Start => phase.set(Phase::Playing),
            Key::Resume => requests.send(Request::Resume),
            Key::Quit => requests.send(Request::Quit),
            _ => {}
        }
    }
}

/// Only the pause menu lets the player leave, so that one slip does not end a game.
#[system]
pub fn level_keys(
    mut keys: EventReader<Key>,
    paused: Res<Paused>,
    mut pause: NextState<Paused>,
    mut phase: NextState<Phase>,
    mut requests: EventWriter<Request>,
) {
    let mut paused = paused.0;
    for key in keys.read() {
        match (key, paused) {
            (Key::Pause, _) | (Key::Menu | Key::Quit, false) => {
                paused = !paused;
                pause.set(Paused(paused));
            }
            (Key::Save, _) => requests.send(Request::Save),
            (Key::Menu, true) => phase.set(Phase::Menu),
            (Key::Quit, true) => requests.send(Request::Quit),
            _ => {}
        }
    }
}

#[system]
pub fn unpause(mut pause: NextState<Paused>) {
    pause.set(Paused(false));
}
