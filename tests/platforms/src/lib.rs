//! A peer that plays one seeded game on whatever it was built for. `tests/agreement.rs` compares such peers.

mod arithmetic;
mod game;

use ecs::DeltaReader;
use ecs::prelude::*;
use game::Game;
use serde::{Deserialize, Serialize};

/// A saved game.
#[derive(Clone, Serialize, Deserialize)]
pub enum Save {
    /// In a format that does not describe itself.
    Postcard(Vec<u8>),
    /// In one that does.
    Json(String),
}

/// What a peer is asked to do.
#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    /// Play a new game.
    Play {
        /// Decides all that happens.
        seed: u64,
        /// How long.
        ticks: u64,
        /// The tick before which one bit of one float is flipped, to make a desync.
        flip: Option<u64>,
    },
    /// Load a game, and play on for so many ticks.
    Resume(Save, u64),
    /// Apply these deltas to an empty world.
    Replicate(Vec<Vec<u8>>),
    /// Try arithmetic that may differ between platforms.
    Calculate,
}

/// What came of a request. The parts that it did not ask for are empty.
#[derive(Default, Serialize, Deserialize)]
pub struct Reply {
    /// Before the first tick, and after each.
    pub checksums: Vec<u64>,
    /// Each entity at the end, read without the help of checksums or serde.
    pub listing: Vec<String>,
    /// How often each kind of thing has happened in the game.
    pub tally: Vec<(String, usize)>,
    /// The end, in each format.
    pub saves: Vec<Save>,
    /// The course of the game.
    pub deltas: Vec<Vec<u8>>,
    /// For each operation, whether the manual calls it portable, and a hash of its results.
    pub arithmetic: Vec<(String, bool, u64)>,
}

/// Carries out a request. It fails if a save or a delta is refused.
pub fn answer(request: Request) -> Result<Reply, String> {
    let mut game = Game::default();
    match request {
        Request::Play { seed, ticks, flip } => Ok(play(Game::new(seed), ticks, flip)),
        Request::Resume(save, ticks) => {
            let loaded = match save {
                Save::Postcard(bytes) => game.load(&mut postcard::Deserializer::from_bytes(&bytes)),
                Save::Json(text) => game.load(&mut serde_json::Deserializer::from_str(&text)),
            };
            loaded.map(|()| play(game, ticks, None)).map_err(|error| error.to_string())
        }
        Request::Replicate(deltas) => {
            for bytes in deltas {
                let delta = postcard::from_bytes(&bytes).map_err(|error| error.to_string())?;
                game.apply_delta(&delta).map_err(|error| error.to_string())?;
            }
            Ok(Reply { listing: game.listing(), ..Reply::default() })
        }
        Request::Calculate => Ok(Reply { arithmetic: arithmetic::results(), ..Reply::default() }),
    }
}

/// A save that holds a `usize` as large as this platform has.
pub fn save_with_largest_usize() -> Save {
    let mut game = Game::default();
    game.spawn(game::Cargo { load: usize::MAX, ..Default::default() });
    Save::Postcard(postcard::to_stdvec(&game.save()).unwrap())
}

fn play(mut game: Game, ticks: u64, flip: Option<u64>) -> Reply {
    let (mut checksums, mut deltas) = (vec![game.checksum()], Vec::new());
    let (mut reader, mut snapshot) = (DeltaReader::default(), game.snapshot());
    for tick in 1..=ticks {
        if flip == Some(tick) {
            game.flip_a_bit();
        }
        // Counted from the load, so that a peer that resumed rolls back at other ticks than one that played through.
        if tick % 7 == 0 {
            game.snapshot_into(&mut snapshot);
            game.flip_a_bit();
            game.step();
            game.restore(&snapshot);
        }
        game.step();
        checksums.push(game.checksum());
        if tick % 3 == 0 || tick == ticks {
            deltas.push(postcard::to_stdvec(&game.delta(&mut reader)).unwrap());
        }
    }
    let saves = vec![
        Save::Postcard(postcard::to_stdvec(&game.save()).unwrap()),
        Save::Json(serde_json::to_string(&game.save()).unwrap()),
    ];
    Reply { checksums, listing: game.listing(), tally: game.tally(), saves, deltas, arithmetic: Vec::new() }
}
