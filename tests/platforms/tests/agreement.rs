//! Peers play the same game in processes of their own. `.ci/platforms` builds the foreign ones and runs their tests.

use ecs_platforms::{Reply, Request};
use std::io::Write;
use std::process::{Command, Stdio};

const SEED: u64 = 2026;
/// When the games are saved. Neither of the observers has just run.
const HALF: u64 = 25;
const END: u64 = 40;

#[derive(Clone, Copy, Debug)]
enum Peer {
    OneThread,
    FourThreads,
    Wasm32,
    Aarch64,
}

const NATIVE: &[Peer] = &[Peer::OneThread, Peer::FourThreads];
const ALL: &[Peer] = &[Peer::FourThreads, Peer::Wasm32, Peer::Aarch64];

impl Peer {
    fn try_ask(self, request: Request) -> Result<Reply, String> {
        let built = |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run .ci/platforms"));
        let (arch, words) = match self {
            Self::OneThread | Self::FourThreads => (std::env::consts::ARCH, vec![env!("CARGO_BIN_EXE_peer").into()]),
            Self::Wasm32 => ("wasm32", vec!["node".into(), "host.mjs".into(), built("ECS_WASM32_PEER")]),
            Self::Aarch64 => ("aarch64", vec!["qemu-aarch64".into(), built("ECS_AARCH64_PEER")]),
        };
        let (threads, vectors) = if matches!(self, Self::OneThread) { ("1", "baseline") } else { ("4", "widest") };
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env("RAYON_NUM_THREADS", threads).env("ECS_VECTOR_WIDTH", vectors);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect(&words[0]);
        child.stdin.take().unwrap().write_all(&postcard::to_stdvec(&request).unwrap()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{self:?} ended with {}", output.status);
        let (ran_on, reply): (&str, _) = postcard::from_bytes(&output.stdout).unwrap();
        assert_eq!(ran_on, arch);
        reply
    }

    fn ask(self, request: Request) -> Reply {
        self.try_ask(request).unwrap_or_else(|error| panic!("{self:?} refused: {error}"))
    }

    fn play(self, ticks: u64, flip: Option<u64>) -> Reply {
        self.ask(Request::Play { seed: SEED, ticks, flip })
    }
}

/// The first place where two lists differ, or where one ends early.
fn parting<T: PartialEq>(ours: &[T], theirs: &[T]) -> Option<usize> {
    (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at))
}

#[track_caller]
fn assert_same_entities(ours: &Reply, theirs: &Reply, who: &str) {
    if let Some(at) = parting(&ours.listing, &theirs.listing) {
        panic!("{who} has {:?} for {:?}", theirs.listing.get(at), ours.listing.get(at));
    }
}

/// Every peer plays the whole game, and then the second half from every peer's saves.
fn assert_lockstep(peers: &[Peer]) {
    let whole = peers[0].play(END, None);
    assert_eq!(whole.checksums.len() as u64, END + 1);
    assert!(whole.listing.len() > 300 && whole.tally.len() == 8, "{} {:?}", whole.listing.len(), whole.tally);
    assert!(whole.tally.iter().all(|&(_, count)| count > 0), "the game lacks something: {:?}", whole.tally);
    let assert_rest = |from: u64, reply: &Reply, who: &str| {
        let desync = parting(&whole.checksums[from as usize..], &reply.checksums).map(|at| from + at as u64);
        assert_eq!(desync, None, "{who} differs from {:?} at this tick", peers[0]);
        assert_same_entities(&whole, reply, who);
    };
    for writer in peers {
        assert_rest(0, &writer.play(END, None), &format!("{writer:?}"));
        let half = writer.play(HALF, None);
        assert_eq!(half.saves.len(), 2);
        for reader in peers {
            for (format, save) in half.saves.iter().enumerate() {
                let resumed = reader.ask(Request::Resume(save.clone(), END - HALF));
                assert_rest(HALF, &resumed, &format!("{reader:?} with save {format} of {writer:?}"));
            }
            let replica = reader.ask(Request::Replicate(half.deltas.clone()));
            assert_same_entities(&half, &replica, &format!("{reader:?} with the deltas of {writer:?}"));
        }
    }
}

fn assert_a_flipped_bit_shows(peers: &[Peer]) {
    let honest = peers[0].play(12, None);
    for peer in peers {
        let flipped = peer.play(12, Some(9));
        assert_eq!(parting(&honest.checksums, &flipped.checksums), Some(9), "{peer:?}");
        assert!(parting(&honest.listing, &flipped.listing).is_some(), "{peer:?}");
    }
}

#[test]
fn thread_counts_and_vector_widths_agree_on_every_tick_and_share_saves_and_deltas() {
    assert_lockstep(NATIVE);
}

#[test]
fn one_flipped_bit_shows_at_its_tick() {
    assert_a_flipped_bit_shows(NATIVE);
}

#[test]
#[ignore = "run by .ci/platforms"]
fn platforms_agree_on_every_tick_and_share_saves_and_deltas() {
    assert_lockstep(ALL);
}

#[test]
#[ignore = "run by .ci/platforms"]
fn one_flipped_bit_on_any_platform_shows_at_its_tick() {
    assert_a_flipped_bit_shows(ALL);
}

#[test]
#[ignore = "run by .ci/platforms"]
fn a_usize_that_does_not_fit_is_refused_and_its_component_named() {
    let request = Request::Resume(ecs_platforms::save_with_largest_usize(), 0);
    assert!(Peer::Aarch64.ask(request.clone()).listing[0].contains(&u64::MAX.to_string()));
    let error = Peer::Wasm32.try_ask(request).err().expect("a refusal");
    assert!(error.contains("Cargo"), "{error}");
}

#[test]
#[ignore = "run by .ci/platforms"]
fn the_arithmetic_that_the_manual_recommends_is_the_same_everywhere() {
    let ours = Peer::OneThread.ask(Request::Calculate).arithmetic;
    for peer in [Peer::FourThreads, Peer::Wasm32, Peer::Aarch64] {
        let theirs = peer.ask(Request::Calculate).arithmetic;
        assert_eq!(ours.len(), theirs.len());
        let differing: Vec<_> = ours.iter().filter(|result| !theirs.contains(result)).collect();
        println!("{peer:?} differs in {:?}", differing.iter().map(|(name, ..)| name).collect::<Vec<_>>());
        assert!(differing.iter().all(|(_, is_portable, _)| !is_portable), "{peer:?}: {differing:?}");
        // Each process orders a `HashSet` in its own way, if nothing else.
        assert!(!differing.is_empty(), "{peer:?}");
    }
}
