//! `inspect-fixture lab|big PORT` serves a world until its input ends. The line `hang` stops its loop until the next line.

#[path = "../inspector/lab.rs"]
mod lab;

use ecs::prelude::*;
use ecs_inspect::{Inspectable, Inspector};
use std::sync::mpsc::{TryRecvError, channel};

#[derive(Component, serde::Serialize)]
struct Serial(u32);

#[derive(Component)]
struct Secret;

#[derive(Default)]
struct Lane<const N: usize>(u64);

#[system]
fn relay<const LANE: usize, const LEG: usize>(mut lane: ResMut<Lane<LANE>>) {
    lane.0 += LEG as u64;
}

#[system]
fn mix<const FROM: usize, const TO: usize>(from: Res<Lane<FROM>>, mut to: ResMut<Lane<TO>>) {
    to.0 ^= from.0;
}

/// A stage of ten chains of ten systems, and one of a hundred that are all entangled.
macro_rules! big {
    ($($lane:literal)*) => {
        schedule! {
            Relay {
                stage chains { $(
                    relay::<$lane, 0> -> relay::<$lane, 1> -> relay::<$lane, 2> -> relay::<$lane, 3>
                    -> relay::<$lane, 4> -> relay::<$lane, 5> -> relay::<$lane, 6> -> relay::<$lane, 7>
                    -> relay::<$lane, 8> -> relay::<$lane, 9>
                ),* }
                stage tangle in order { $(
                    mix::<$lane, 10>, mix::<$lane, 11>, mix::<$lane, 12>, mix::<$lane, 13>, mix::<$lane, 14>,
                    mix::<10, $lane>, mix::<11, $lane>, mix::<12, $lane>, mix::<13, $lane>, mix::<14, $lane>
                ),* }
            }
        }
        world! {
            struct Big {
                components: [Serial, Secret],
                resources: [$(Lane<$lane>,)* Lane<10>, Lane<11>, Lane<12>, Lane<13>, Lane<14>],
                schedules: [Relay],
            }
        }
    };
}
big!(0 1 2 3 4 5 6 7 8 9);

fn serve<W: Inspectable>(mut world: W, inspector: Inspector<W>, port: u16, tick: fn(&mut W)) -> std::io::Result<()> {
    let (mut inspector, (sender, lines)) = (inspector.serve(port)?, channel());
    std::thread::spawn(move || std::io::stdin().lines().try_for_each(|_| sender.send(())));
    loop {
        match lines.try_recv() {
            Ok(()) => _ = lines.recv(),
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::Disconnected) => return Ok(()),
        }
        if inspector.update(&mut world) {
            tick(&mut world);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }
}

fn main() -> std::io::Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let port = arguments[2].parse().expect("a port");
    if arguments[1] == "lab" {
        let inspector = Inspector::new().with_control().with_history(600).with_saves();
        return serve(lab::lab().0, inspector, port, |lab| lab.run::<lab::Tick>());
    }
    let mut big = Big::default();
    let all = big.spawn_batch((0..1_000_000).map(Serial));
    all.iter().step_by(10).for_each(|&entity| big.insert(entity, Secret).unwrap());
    serve(big, Inspector::new(), port, |big| big.run::<Relay>())
}
