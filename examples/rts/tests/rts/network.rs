//! Games between two processes, over UDP on loopback.

use crate::SKIRMISH;
use crate::process::{Outcome, PATIENCE, Process, run};
use crate::rollback::Recorder;
use ecs::VectorWidth;
use ecs::prelude::*;
use ecs_rts::net::{self, Audience, Link};
use ecs_rts::sim::{Game, Health, Order, Setup};
use std::net::{SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::{Duration, Instant};

const SHORT: Setup = Setup { units: 20, ticks: 50, seed: 3 };

fn loopback() -> UdpSocket {
    UdpSocket::bind("127.0.0.1:0").unwrap()
}

/// Starts a process that waits for a caller on a free port.
fn host(arguments: &str) -> (Process, SocketAddr) {
    let mut host = Process::start(&format!("--headless --port 0 {arguments}"));
    let address = host.address();
    assert!(address.ip().is_loopback());
    (host, address)
}

fn rollbacks(outcome: &Outcome) -> u32 {
    let (_, report) = outcome.lines_starting("played ")[0].split_once("the peer agrees: ").unwrap();
    report.split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn peers_on_different_threads_and_vectors_roll_back_and_confirm_the_same_checksums() {
    let setup = Setup { units: 600, ..SKIRMISH };
    let common = format!("{setup} --trace --timeout 200");
    let (mut first, address) = host(&format!("{common} --threads 1 --vectors baseline --lag 2"));
    let second = run(&format!("--headless --port 0 --peer {address} {common} --threads 4 --vectors widest --lag 6"));
    let first = first.finish();
    let alone = run(&format!("--headless --trace {setup}"));

    assert_eq!(alone.lines_starting("confirmed ").len(), setup.ticks as usize + 1);
    for peer in [&first, &second] {
        assert_eq!(peer.checksum(), alone.checksum());
        assert_eq!(peer.lines_starting("confirmed "), alone.lines_starting("confirmed "));
        // With a lag, each new order arrives after its tick was played on the one before.
        assert!(rollbacks(peer) >= setup.ticks.div_ceil(Order::PERIOD), "{peer:?}");
    }
    assert!(!alone.lines_starting("tick ")[0].contains("red 300"), "nobody died");
    assert_ne!(first.lines_starting("played red").len(), second.lines_starting("played red").len());

    let mut probe = Game::default();
    probe.set_vector_width(VectorWidth::Widest);
    let widest = format!("{:?}", probe.vector_width()).to_lowercase();
    assert!(first.lines[0].ends_with("threads 1, vectors baseline"), "{first:?}");
    assert!(second.lines[0].ends_with(&format!("threads 4, vectors {widest}")), "{second:?}");
}

/// Passes packets between the host and its caller, but loses 12 in every 40.
fn relay(socket: &UdpSocket, host: SocketAddr, stop: &AtomicBool) {
    socket.set_read_timeout(Some(Duration::from_millis(20))).unwrap();
    let (start, mut caller, mut count, mut bytes) = (Instant::now(), None, 0, [0; 4096]);
    while !stop.load(Ordering::Relaxed) && start.elapsed() < PATIENCE {
        let Ok((length, sender)) = socket.recv_from(&mut bytes) else { continue };
        let receiver = if sender == host { caller.unwrap() } else { host };
        caller = caller.or(Some(sender));
        count += 1;
        if count % 40 >= 12 {
            socket.send_to(&bytes[..length], receiver).unwrap();
        }
    }
}

#[test]
fn lost_packets_do_not_change_the_game() {
    let common = format!("{SHORT} --lag 6 --timeout 200");
    let (mut first, address) = host(&common);
    let (socket, stop) = (loopback(), AtomicBool::new(false));
    let peers = std::thread::scope(|scope| {
        scope.spawn(|| relay(&socket, address, &stop));
        let peers = [run(&format!("--headless --peer {} {common}", socket.local_addr().unwrap())), first.finish()];
        stop.store(true, Ordering::Relaxed);
        peers
    });
    assert_eq!(peers.map(|peer| peer.checksum()), [run(&format!("--headless {SHORT}")).checksum(); 2]);
}

/// Calls a function with each tick that is played.
struct OnTick<F>(F);

impl<F: FnMut(u32)> Audience for OnTick<F> {
    fn advanced(&mut self, game: &mut Game) -> ecs_rts::Result<()> {
        self.0(game.played());
        Ok(())
    }

    fn confirmed(&mut self, _: u32, _: u64) -> ecs_rts::Result<()> {
        Ok(())
    }
}

#[test]
fn a_peer_that_is_ahead_lets_the_other_catch_up() {
    let setup = Setup { units: 2, ticks: 500, ..SHORT };
    let open = |peer| Link::open("127.0.0.1:0".parse().unwrap(), peer, setup, 0).unwrap();
    let slow = open(None);
    let fast = open(Some(slow.address().unwrap()));
    let (slow_tick, mut leads) = (AtomicU32::new(0), Vec::new());
    std::thread::scope(|scope| {
        let mut dawdle = OnTick(|tick| {
            slow_tick.store(tick, Ordering::Relaxed);
            std::thread::sleep(Duration::from_millis(8));
        });
        scope.spawn(move || net::play(&mut Game::new(setup), slow, PATIENCE, &mut dawdle).unwrap());
        let mut note = OnTick(|tick: u32| {
            leads.extend((tick < setup.ticks).then(|| tick.saturating_sub(slow_tick.load(Ordering::Relaxed))));
        });
        net::play(&mut Game::new(setup), fast, PATIENCE, &mut note).unwrap();
    });
    // Left alone, the faster side would stay as far ahead as it may guess.
    assert!(leads.iter().skip_while(|&&lead| lead < 10).any(|&lead| lead <= 3), "{leads:?}");
}

#[test]
fn a_stray_packet_is_not_taken_for_the_peer() {
    let (mut first, address) = host(&format!("{SHORT} --timeout 200"));
    let stranger = loopback();
    for stray in [&b""[..], b"rts2", &[0; 100]] {
        stranger.send_to(stray, address).unwrap();
    }
    let second = run(&format!("--headless {SHORT} --timeout 200 --peer {address}"));
    assert_eq!(first.finish().checksum(), second.checksum());
}

#[test]
fn peers_that_want_different_games_both_say_so() {
    let other = Setup { seed: 4, ..SHORT };
    let (mut first, address) = host(&format!("{SHORT} --timeout 200"));
    let second = run(&format!("--headless {other} --timeout 200 --peer {address}"));
    first.finish().assert_fails_with(&format!("the peer plays with `{other}`, and this side with `{SHORT}`"));
    second.assert_fails_with(&format!("the peer plays with `{SHORT}`, and this side with `{other}`"));
}

#[test]
fn games_that_differ_are_reported_by_both_sides() {
    // The short game is caught by the checksum of its end, and the long one by ggrs on the way.
    for (ticks, message) in [(3, "the games differ at tick 3:"), (1_000_000, "the games differ at tick")] {
        let setup = Setup { ticks, ..SHORT };
        let (mut honest, address) = host(&format!("{setup} --timeout 200"));
        let mut game = Game::new(setup);
        game.query_mut::<&mut Health>().iter_mut().next().unwrap().0 += 1;
        let link = Link::open("127.0.0.1:0".parse().unwrap(), Some(address), setup, 0).unwrap();
        let error = net::play(&mut game, link, PATIENCE, &mut Recorder(Vec::new(), |_| ())).unwrap_err();
        assert!(error.to_string().starts_with(message), "{error}");
        assert!(game.played() < 1000);
        honest.finish().assert_fails_with(message);
    }
}

#[test]
fn a_silent_peer_is_given_up_on() {
    let silent = loopback();
    let address = silent.local_addr().unwrap();
    let outcome = run(&format!("--headless {SHORT} --timeout 1 --peer {address}"));
    outcome.assert_fails_with(&format!("gave up after waiting 1 s for a peer ({address})"));
}

#[test]
fn a_peer_that_quits_during_the_game_is_given_up_on() {
    let setup = Setup { ticks: 1_000_000, ..SHORT };
    let (mut quitter, address) = host(&format!("{setup} --trace --timeout 200"));
    let mut stayer = Process::start(&format!("--headless {setup} --timeout 5 --peer {address}"));
    quitter.wait_for("confirmed 5 ");
    drop(quitter);
    stayer.finish().assert_fails_with("gave up after waiting 5 s for the peer's orders");
}

#[test]
fn a_port_in_use_is_named() {
    let taken = loopback();
    let address = taken.local_addr().unwrap();
    run(&format!("--headless {SHORT} --port {}", address.port()))
        .assert_fails_with(&format!("cannot listen on {address}"));
}
