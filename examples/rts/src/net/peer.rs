//! One side of a game between two processes: meet, play, and compare the ends.

use super::link::{Link, Shared, Status};
use super::rewinder::{Rewinder, WINDOW};
use super::{Audience, Rollbacks, Rules};
use crate::sim::{Army, Game, Order, TICKS_PER_SECOND};
use crate::{Error, Result};
use ecs::prelude::*;
use ggrs::{DesyncDetection, GgrsEvent, P2PSession, PlayerType, SessionBuilder, SessionState};
use std::cell::RefCell;
use std::rc::Rc;
use std::thread::sleep;
use std::time::{Duration, Instant};

/// The longest lag that leaves both sides room to go on.
pub const MAX_LAG: u32 = WINDOW as u32 / 2;

/// Plays a new game against the peer, and returns our army and how much was played again.
///
/// On success both sides have confirmed the same end, and `game` is in that state. It fails when
/// the two differ, or when the peer keeps it waiting for `timeout`.
pub fn play(game: &mut Game, link: Link, timeout: Duration, audience: &mut dyn Audience) -> Result<(Army, Rollbacks)> {
    let setup = link.ours.setup;
    let mut rewinder = Rewinder::new(game, setup.ticks);
    let connection = Connection { link: Rc::new(RefCell::new(link)), timeout };
    let army = connection.meet()?;
    let mut session = connection.start(army)?;

    let mut last_advance = Instant::now();
    loop {
        let frame = session.current_frame();
        connection.link.borrow_mut().ours.tick = Some(frame as u32);
        session.add_local_input(army as usize, Order::scripted(setup.seed, army, frame as u32))?;
        rewinder.fulfil(session.advance_frame()?);
        let mut lead = 0;
        for event in session.events() {
            match event {
                GgrsEvent::DesyncDetected { frame, local_checksum, remote_checksum, .. } => {
                    let tick = setup.ticks.min(frame as u32);
                    return Err(connection.abandon(tick, local_checksum as u64, remote_checksum as u64));
                }
                GgrsEvent::Disconnected { .. } => return Err(connection.silence("the peer's orders")),
                GgrsEvent::WaitRecommendation { skip_frames } => lead = skip_frames,
                _ => {}
            }
        }
        connection.check_complaint()?;
        // With the orders of a tick known, so is the state after it.
        if rewinder.confirm(session.confirmed_frame() + 1, audience)? {
            break;
        }
        if session.current_frame() > frame {
            audience.advanced(rewinder.game)?;
            last_advance = Instant::now();
        } else if last_advance.elapsed() > timeout {
            return Err(connection.silence(&format!("the peer's orders at tick {frame}")));
        } else {
            // If messages are held back while the window is full, then those that were due got lost.
            connection.link.borrow_mut().release();
            sleep(Duration::from_millis(2));
        }
        connection.let_catch_up(&mut session, lead);
    }

    connection.compare_ends(&mut session, rewinder.game.checksum())?;
    Ok((army, rewinder.rollbacks))
}

fn desync(tick: u32, ours: u64, theirs: u64) -> Error {
    format!("the games differ at tick {tick}: checksum {ours:016x} here, {theirs:016x} at the peer").into()
}

struct Connection {
    link: Rc<RefCell<Link>>,
    timeout: Duration,
}

impl Connection {
    /// Checks that both want the same game, and draws lots for the armies.
    fn meet(&self) -> Result<Army> {
        let theirs = self.wait("a peer", || self.link.borrow_mut().receive(), Some)?;
        let ours = self.link.borrow().ours;
        if theirs.lot == ours.lot {
            return Err("--peer is this process's own address".into());
        }
        if theirs.setup != ours.setup {
            self.last_word();
            return Err(format!("the peer plays with `{}`, and this side with `{}`", theirs.setup, ours.setup).into());
        }
        Ok(if ours.lot > theirs.lot { Army::Red } else { Army::Blue })
    }

    /// Returns once both sessions run, so that no lag applies to the handshake of ggrs.
    fn start(&self, army: Army) -> Result<P2PSession<Rules>> {
        let peer = self.link.borrow().peer.expect("the peer has been met");
        let mut session = SessionBuilder::new()
            .with_fps(TICKS_PER_SECOND as usize)?
            .with_max_prediction_window(WINDOW)
            .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
            .with_disconnect_timeout(self.timeout)
            .add_player(PlayerType::Local, army as usize)?
            .add_player(PlayerType::Remote(peer), army.enemy() as usize)?
            .start_p2p_session(Shared(self.link.clone()))?;
        let poll = || {
            session.poll_remote_clients();
            self.link.borrow_mut().ours.ready = session.current_state() == SessionState::Running;
        };
        self.wait("the peer to start", poll, |theirs| (theirs.ready && self.link.borrow().ours.ready).then_some(()))?;
        Ok(session)
    }

    /// Sits out the ticks by which ggrs finds us ahead, since the side in front does all the guessing.
    ///
    /// A headless peer plays faster than the clock, so the wait ends as soon as the peer is level.
    fn let_catch_up(&self, session: &mut P2PSession<Rules>, lead: u32) {
        let end = Instant::now() + Duration::from_secs(lead.into()) / TICKS_PER_SECOND;
        let is_behind = |link: &Link| link.theirs.is_some_and(|theirs| theirs.tick < link.ours.tick);
        while Instant::now() < end && is_behind(&self.link.borrow()) {
            sleep(Duration::from_millis(1));
            session.poll_remote_clients();
        }
    }

    /// Stays until the peer has confirmed the end too, since it may yet need orders sent again.
    fn compare_ends(&self, session: &mut P2PSession<Rules>, ours: u64) -> Result<()> {
        self.link.borrow_mut().ours.result = Some(ours);
        let theirs = self.wait("the peer's checksum", || session.poll_remote_clients(), |theirs| theirs.result)?;
        self.last_word();
        if ours == theirs { Ok(()) } else { Err(desync(self.link.borrow().ours.setup.ticks, ours, theirs)) }
    }

    /// Tells the peer of a difference, which it might not find once this side is gone.
    fn abandon(&self, tick: u32, ours: u64, theirs: u64) -> Error {
        self.link.borrow_mut().ours.complaint = Some((tick, ours, theirs));
        self.last_word();
        desync(tick, ours, theirs)
    }

    fn check_complaint(&self) -> Result<()> {
        let complaint = self.link.borrow().theirs.and_then(|theirs| theirs.complaint);
        complaint.map_or(Ok(()), |(tick, theirs, ours)| Err(desync(tick, ours, theirs)))
    }

    /// Sends our status many times, since the process may end before the peer could ask again.
    fn last_word(&self) {
        for _ in 0..16 {
            self.link.borrow_mut().send(None);
            sleep(Duration::from_millis(1));
        }
    }

    /// Polls and repeats our status until the peer's has an answer.
    fn wait<T>(&self, what: &str, mut poll: impl FnMut(), answer: impl Fn(Status) -> Option<T>) -> Result<T> {
        let start = Instant::now();
        while start.elapsed() <= self.timeout {
            poll();
            self.link.borrow_mut().send(None);
            let theirs = self.link.borrow().theirs;
            if let Some(answer) = theirs.and_then(&answer) {
                return Ok(answer);
            }
            self.check_complaint()?;
            sleep(Duration::from_millis(10));
        }
        Err(self.silence(what))
    }

    fn silence(&self, what: &str) -> Error {
        let link = self.link.borrow();
        let peer = link.peer.map(|peer| format!(" ({peer})")).unwrap_or_default();
        let trouble = link.trouble.as_ref().map(|error| format!("; sending fails: {error}")).unwrap_or_default();
        format!("gave up after waiting {} s for {what}{peer}{trouble}", self.timeout.as_secs()).into()
    }
}
