//! Runs random histories in each layout, and compares the world with a naive model after every step.
//!
//! | Variable | Default | Meaning |
//! |---|---|---|
//! | `ECS_MODEL_CASES` | 48 | how many histories to run; above the default they are also longer |
//! | `ECS_MODEL_SEED` | 0 | which histories |

mod check;
mod copies;
mod driver;
mod hinted_game;
mod hints;
mod history;
mod model;
mod model_systems;
mod sweep;
mod systems;
mod values;
mod worlds;

use driver::replay;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use worlds::{Blocks, Groups, HookedBlocks, Mixed, Sectors};

const QUICK_CASES: u32 = 48;

fn setting(name: &str, default: u32) -> u32 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// Runs one history in `one_in`, for a test whose histories take longer.
fn runner(one_in: u32) -> TestRunner {
    let mut seed = [0; 32];
    seed[..4].copy_from_slice(&setting("ECS_MODEL_SEED", 0).to_le_bytes());
    let cases = setting("ECS_MODEL_CASES", QUICK_CASES).div_ceil(one_in);
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 400 / one_in.pow(2), ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &seed))
}

#[test]
fn random_histories_match_the_model_in_every_layout() {
    let longest = if setting("ECS_MODEL_CASES", QUICK_CASES) > QUICK_CASES { 200 } else { 80 };
    let outcome = runner(1).run(&history::histories(longest), |history| {
        let ids = replay::<Blocks>(&history);
        for other in [replay::<HookedBlocks>, replay::<Groups>, replay::<Sectors>, replay::<Mixed>] {
            assert!(other(&history) == ids, "the ids depend on the layout");
        }
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}
