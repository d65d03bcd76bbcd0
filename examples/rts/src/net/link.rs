//! The UDP socket between two players.
//!
//! The socket that comes with ggrs listens on every interface. This one listens where it is told,
//! carries each player's [`Status`], and can hold messages back for a number of ticks.

use crate::Result;
use crate::sim::Setup;
use ggrs::{Message, NonBlockingSocket};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::net::{SocketAddr, UdpSocket};
use std::rc::Rc;

/// Starts every packet, so that stray ones are ignored.
const MAGIC: [u8; 4] = *b"rts2";

/// The most packets that are read at once, or held back.
const BACKLOG: usize = 4096;

/// What a player says of itself in every packet.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Status {
    pub(super) setup: Setup,
    /// A random number. The higher one plays red.
    pub(super) lot: u64,
    /// Whether its ggrs session is running.
    pub(super) ready: bool,
    /// The tick that it is about to play, once it has begun.
    pub(super) tick: Option<u32>,
    /// The confirmed checksum of the game's end.
    pub(super) result: Option<u64>,
    /// A tick at which it found the games to differ, its own checksum and the other's.
    pub(super) complaint: Option<(u32, u64, u64)>,
}

type Packet = ([u8; 4], Status, Option<Message>);

/// One end of a game between two processes.
pub struct Link {
    socket: UdpSocket,
    pub(super) peer: Option<SocketAddr>,
    pub(super) ours: Status,
    pub(super) theirs: Option<Status>,
    /// Why the last packet could not be sent.
    pub(super) trouble: Option<std::io::Error>,
    lag: u32,
    /// Messages for ggrs, each with our tick from which it may have them.
    held: Vec<(Option<u32>, Message)>,
}

impl Link {
    /// Listens on `address`. Without a `peer`, the first process that calls becomes the peer.
    ///
    /// What the peer sends at its tick `t` is held back until this side reaches tick `t + lag`.
    /// `lag` is at most [`MAX_LAG`](super::MAX_LAG).
    pub fn open(address: SocketAddr, peer: Option<SocketAddr>, setup: Setup, lag: u32) -> Result<Self> {
        let socket = UdpSocket::bind(address).map_err(|error| format!("cannot listen on {address}: {error}"))?;
        socket.set_nonblocking(true)?;
        let lot = RandomState::new().hash_one(address);
        let ours = Status { setup, lot, ready: false, tick: None, result: None, complaint: None };
        Ok(Self { socket, peer, ours, theirs: None, trouble: None, lag, held: Vec::new() })
    }

    /// Where it listens, with the port that the system chose if it was given 0.
    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// Sends our status and perhaps a message. Both are repeated, so a failure counts as a lost packet.
    pub(super) fn send(&mut self, message: Option<&Message>) {
        let Some(peer) = self.peer else { return };
        let bytes = postcard::to_stdvec(&(MAGIC, self.ours, message)).expect("a packet is plain data");
        self.trouble = self.socket.send_to(&bytes, peer).err();
    }

    /// Reads the packets that have arrived.
    pub(super) fn receive(&mut self) {
        let mut bytes = [0; 4096];
        for _ in 0..BACKLOG {
            let Ok((length, sender)) = self.socket.recv_from(&mut bytes) else { return };
            let Ok((MAGIC, status, message)) = postcard::from_bytes::<Packet>(&bytes[..length]) else { continue };
            if *self.peer.get_or_insert(sender) != sender || self.theirs.is_some_and(|known| known.lot != status.lot) {
                continue;
            }
            // Packets can overtake each other, and an old one must not undo what a newer one said.
            let known = self.theirs.get_or_insert(status);
            known.ready |= status.ready;
            known.tick = known.tick.max(status.tick);
            known.result = known.result.or(status.result);
            known.complaint = known.complaint.or(status.complaint);
            if let Some(message) = message.filter(|_| self.held.len() < BACKLOG) {
                let due = status.tick.filter(|_| self.lag > 0).map(|tick| tick.saturating_add(self.lag));
                self.held.push((due, message));
            }
        }
    }

    /// Ends the wait of the messages that are held back now.
    pub(super) fn release(&mut self) {
        self.held.iter_mut().for_each(|(due, _)| *due = None);
    }
}

/// The link as the session has it.
pub(super) struct Shared(pub(super) Rc<RefCell<Link>>);

impl NonBlockingSocket<SocketAddr> for Shared {
    fn send_to(&mut self, message: &Message, _: &SocketAddr) {
        self.0.borrow_mut().send(Some(message));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let link = &mut *self.0.borrow_mut();
        link.receive();
        let Some(peer) = link.peer else { return Vec::new() };
        link.held.extract_if(.., |(due, _)| *due <= link.ours.tick).map(|(_, message)| (peer, message)).collect()
    }
}
