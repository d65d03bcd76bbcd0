//! The game: a world that takes [`Key`]s and gives [`Request`]s. It opens no file and reads no clock.

mod creeps;
mod draw;
mod field;
mod menus;
mod towers;

use std::num::NonZeroU8;

use ecs::prelude::*;
use ecs_collisions::{Collisions, SubSteps};
use serde::{Deserialize, Serialize};

use creeps::{Creeps, Invade};
pub use draw::Draw;
pub use menus::Key;
use towers::{Defend, Towers};

pub const TICKS_PER_SECOND: u32 = 30;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    Menu,
    Playing,
    Won,
    Lost,
}

/// A state of its own, because leaving [`Phase::Playing`] despawns the level.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Paused(bool);

/// What the game asks of the program around it.
#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    Save,
    Resume,
    Quit,
    Say(String),
}

schedule! {
    pub Tick {
        // Keys come before the transitions, so each is meant for the screen that the player saw. With `else discard`,
        // it does not wait for another screen.
        stage keys {
            menus::title_keys if !in_state(Phase::Playing) else discard,
            menus::level_keys if in_state(Phase::Playing) else discard,
            towers::cursor_keys if in_state(Phase::Playing) && in_state(Paused(false)) else discard,
        }
        transition Phase {
            enter Phase::Playing { creeps::raise_keep, towers::equip_player }
            exit Phase::Playing { menus::unpause }
        }
        transition Paused {}
        include Battle if in_state(Phase::Playing) && in_state(Paused(false))
    }

    Battle {
        stage act { Invade, Defend }
        include ecs_collisions::Step
        stage verdict { creeps::judge }
    }
}

world! {
    pub struct Game {
        include: [Collisions, Creeps, Towers],
        states: [Phase, Paused],
        // A bolt flies further in a tick than a creep is wide.
        resources: [#[overrides] SubSteps = SubSteps(NonZeroU8::new(4).unwrap())],
        events: [Key, #[external] Request],
        schedules: [Tick],
        views: [Draw],
    }
}
