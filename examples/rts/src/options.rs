//! The command line.

use crate::net::MAX_LAG;
use crate::sim::{Game, Setup};
use clap::{ArgGroup, Parser, ValueEnum, value_parser};
use ecs::VectorWidth;
use ecs::prelude::*;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

/// Two scripted armies fight in lockstep, in one process or in two over UDP.
#[derive(Parser)]
#[command(name = "rts", allow_negative_numbers = true, group = ArgGroup::new("network").multiple(true))]
pub(crate) struct Options {
    /// Show nothing and run at full speed
    #[arg(long)]
    pub(crate) headless: bool,

    /// The size of both armies together [default: 1000, or 100000 with --bench]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..=1_000_000))]
    units: Option<u32>,

    /// The length of the game, at 30 ticks a second
    #[arg(long, value_name = "N", default_value_t = 450, value_parser = value_parser!(u32).range(..=1_000_000_000))]
    ticks: u32,

    /// Decides the terrain, the starting positions and the orders
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// Draw the field into this file at the end
    #[arg(long, value_name = "FILE", value_parser = file_to_write)]
    pub(crate) png: Option<PathBuf>,

    /// Print the confirmed checksum of every tick
    #[arg(long, requires = "headless")]
    pub(crate) trace: bool,

    /// Worker threads [default: one per core, or 1 with --bench]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,

    /// The instruction set of the systems [default: widest]
    #[arg(long, value_name = "WIDTH")]
    vectors: Option<Vectors>,

    /// Roll back on every tick, and check that each replay hashes the same
    #[arg(long, conflicts_with = "network")]
    pub(crate) sync_test: bool,

    /// Time the upkeep of grid and sight against recomputing them
    #[arg(long, conflicts_with_all = ["network", "sync_test", "ticks", "png", "trace"])]
    pub(crate) bench: bool,

    /// Play against another process from this UDP port; 0 takes a free one
    #[arg(long, group = "network", help_heading = "Network")]
    port: Option<u16>,

    /// The other process, as in 127.0.0.1:7001 [default: the first that calls]
    #[arg(long, value_name = "IP:PORT", group = "network", help_heading = "Network", value_parser = peer_address)]
    pub(crate) peer: Option<SocketAddr>,

    /// The address to listen on
    #[arg(long, value_name = "IP", default_value = "127.0.0.1", requires = "network", help_heading = "Network")]
    bind: IpAddr,

    /// Receive the peer's orders this many ticks late, which forces rollbacks
    #[arg(long, value_name = "TICKS", default_value_t = 0, requires = "network", help_heading = "Network")]
    #[arg(value_parser = value_parser!(u32).range(..=i64::from(MAX_LAG)))]
    pub(crate) lag: u32,

    /// Give up when the peer keeps this side waiting for so long
    #[arg(long, value_name = "SECONDS", default_value_t = 30, requires = "network", help_heading = "Network")]
    #[arg(value_parser = value_parser!(u64).range(1..=3600))]
    pub(crate) timeout: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Vectors {
    Baseline,
    Widest,
}

impl Options {
    pub(crate) fn setup(&self) -> Setup {
        let units = self.units.unwrap_or(if self.bench { 100_000 } else { 1000 });
        Setup { units, ticks: self.ticks, seed: self.seed }
    }

    /// The size of the thread pool, where 0 leaves it to rayon.
    pub(crate) fn threads(&self) -> usize {
        self.threads.map_or(usize::from(self.bench), usize::from)
    }

    /// Applies the settings that must not change the result.
    pub(crate) fn tune(&self, game: &mut Game) {
        match self.vectors {
            Some(Vectors::Baseline) => game.set_vector_width(VectorWidth::Baseline),
            Some(Vectors::Widest) => game.set_vector_width(VectorWidth::Widest),
            None => {}
        }
    }

    /// Where to listen, if this is a game over the network.
    pub(crate) fn address(&self) -> Result<Option<SocketAddr>, String> {
        let bind = self.bind;
        match self.peer {
            Some(peer) if peer.is_ipv4() != bind.is_ipv4() || bind.is_loopback() && !peer.ip().is_loopback() => {
                Err(format!("--peer {peer} cannot be reached from {bind}; give --bind an address on its network"))
            }
            Some(_) => Ok(Some(SocketAddr::new(bind, self.port.unwrap_or(0)))),
            None => Ok(self.port.map(|port| SocketAddr::new(bind, port))),
        }
    }
}

fn peer_address(text: &str) -> Result<SocketAddr, &'static str> {
    let address = text.parse().ok().filter(|peer: &SocketAddr| peer.port() != 0 && !peer.ip().is_unspecified());
    address.ok_or("expected the peer's IP address and port, as in 127.0.0.1:7001")
}

/// Catches the usual mistakes before the game is played, and not after.
fn file_to_write(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    match path.parent() {
        _ if text.is_empty() || path.is_dir() => Err("expected the name of a file".into()),
        Some(folder) if !folder.as_os_str().is_empty() && !folder.is_dir() => {
            Err(format!("the folder {} does not exist", folder.display()))
        }
        _ => Ok(path),
    }
}
