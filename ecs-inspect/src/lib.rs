//! Shows a running world of the [`ecs`] crate in a browser: its entities, its schedules, and where time and memory go.
//! If the game allows it, the page can also edit the world, pause it and step backwards.
//!
//! A game adds two lines, and opens the address that the first one prints:
//!
//! ```
//! # use ecs::prelude::*;
//! # schedule! { Tick { stage update {} } }
//! # world! { struct Game { schedules: [Tick] } }
//! # let (mut game, port) = (Game::default(), 0);
//! let mut inspector = ecs_inspect::Inspector::new().serve(port)?;
//! for _ in 0..3 {
//!     inspector.update(&mut game);
//!     game.run::<Tick>();
//! }
//! # std::io::Result::Ok(())
//! ```
//!
//! Values are shown through their `Serialize`, and edited through their `Deserialize`. A type without them shows by
//! name. `docs/inspector.md` in the repository describes the page and the protocol.

#![forbid(unsafe_code)]

mod edit;
mod entities;
mod events;
mod history;
mod memory;
mod profile;
mod protocol;
mod saves;
mod schema;
mod search;
mod server;
mod session;
mod tree;
mod value;

use ecs::__private::{Scheduled, inspect::Listed};
use ecs::{Checksum, Persist, Rollback, World};
use server::Server;
use session::Session;
use std::net::SocketAddr;
use std::time::{Duration, Instant};
use std::{fmt, io};

#[cfg(doctest)]
#[doc = include_str!("../../docs/inspector.md")]
mod manual {}

/// After this long, [`Inspector::update`] starts on no further request.
const TURN: Duration = Duration::from_millis(4);

/// Every type that `world!` declares. Code that is generic over the world needs this bound to name an [`Inspector`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a world, so it cannot be inspected",
    note = "pass `&mut` to a value of the type that `world!` declares",
    note = "if `{Self}` is a type parameter, add the bound `{Self}: ecs_inspect::Inspectable`"
)]
pub trait Inspectable: World + Scheduled + Listed<Self> {}

#[diagnostic::do_not_recommend]
impl<W: World + Scheduled + Listed<W>> Inspectable for W {}

/// Answers questions about a world of type `W`. Dropping it stops its server.
///
/// It records times, events and history only while it is *attended*: for five seconds after each request. An open page
/// keeps it so.
pub struct Inspector<W> {
    session: Box<Session<W>>,
    server: Option<Server>,
}

impl<W: Inspectable> Inspector<W> {
    /// One that only reads, and does not listen yet.
    #[must_use]
    pub fn new() -> Self {
        Self { session: Box::new(Session::new()), server: None }
    }

    /// Lets the page edit values, add and remove components, despawn, pause and step. For a pause to work, run the
    /// simulation only when [`update`](Self::update) says so.
    ///
    /// ```
    /// # use ecs::prelude::*; use ecs_inspect::Inspector;
    /// # schedule! { Tick { stage update {} } }
    /// # world! { struct Game { schedules: [Tick] } } let mut game = Game::default();
    /// let mut inspector = Inspector::new().with_control();
    /// inspector.handle(&mut game, r#"{"pause": {}}"#);
    /// if inspector.update(&mut game) {
    ///     game.run::<Tick>();
    /// }
    /// assert_eq!(game.current_tick(), 0);
    /// ```
    #[must_use]
    pub fn with_control(mut self) -> Self {
        self.session.has_control = true;
        self
    }

    /// Keeps a snapshot from each of the last `ticks` updates in which the world had moved on, or as many as fit in
    /// 512 MiB. The page can then list the ticks at which a value changed and, [with control](Self::with_control), step
    /// back.
    ///
    /// ```
    /// # use ecs::prelude::*; use ecs_inspect::Inspector;
    /// # schedule! { Tick { stage update {} } }
    /// # world! { struct Game { schedules: [Tick] } } let mut game = Game::default();
    /// let mut inspector = Inspector::new().with_control().with_history(600);
    /// inspector.handle(&mut game, r#"{"status": {}}"#);
    /// game.run::<Tick>();
    /// inspector.handle(&mut game, r#"{"step": {"by": -1}}"#);
    /// assert_eq!(game.current_tick(), 0);
    /// ```
    #[must_use]
    pub fn with_history(mut self, ticks: usize) -> Self
    where
        W: Rollback,
    {
        self.session.history = history::History::new(ticks);
        self
    }

    /// Lets the page download a save of the world, and compare two saves in JSON or postcard. Neither changes the world.
    #[must_use]
    pub fn with_saves(mut self) -> Self
    where
        W: Persist + Checksum + Default,
    {
        self.session.save = Some(saves::save::<W>);
        self.session.desk.compare.get_or_init(|| saves::compare::<W>);
        self
    }

    /// Serves the page at `127.0.0.1` from a thread of its own, and prints the address to standard error. Port 0 stands
    /// for any free one.
    ///
    /// # Errors
    /// If the port is taken, or no thread can be started.
    pub fn serve(mut self, port: u16) -> io::Result<Self> {
        let server = Server::start(port, self.session.desk.clone())?;
        eprintln!("inspect {} at http://{}/", self.session.desk.schema.name, server.address);
        self.server = Some(server);
        Ok(self)
    }

    /// Where it listens, after [`serve`](Self::serve).
    #[must_use]
    pub fn address(&self) -> Option<SocketAddr> {
        self.server.as_ref().map(|server| server.address)
    }

    /// Answers the requests that are waiting. Call it once in each turn of the game's loop, also while paused.
    ///
    /// It returns whether the simulation should run now, which is false only during a pause. Then it waits 4 ms for
    /// requests, so that a loop without a clock does not spin. Otherwise it never waits.
    #[inline]
    pub fn update(&mut self, world: &mut W) -> bool {
        let first = self.server.as_ref().and_then(|server| server.jobs.try_recv().ok());
        (first.is_none() && !self.session.is_attended()) || self.attend(world, first)
    }

    #[cold]
    fn attend(&mut self, world: &mut W, mut next: Option<server::Job>) -> bool {
        self.session.record(world);
        let start = Instant::now();
        loop {
            if let Some(job) = next {
                self.session.attend(world);
                job.run(|request| self.session.answer(world, request));
            }
            // What is asked after a step is to see its result.
            let left = TURN.checked_sub(start.elapsed()).filter(|_| !self.session.is_stepping());
            let (Some(left), Some(Server { jobs, .. })) = (left, &self.server) else { break };
            next = if self.session.is_paused() { jobs.recv_timeout(left).ok() } else { jobs.try_recv().ok() };
            if next.is_none() {
                break;
            }
        }
        self.session.end_turn(world)
    }

    /// Answers one request in JSON with `{"ok": ..}` or `{"error": ".."}`. It knows no transport, so a console, a test
    /// or a connection of the game's own can use it.
    ///
    /// ```
    /// # use ecs::prelude::*; use ecs_inspect::Inspector;
    /// #[derive(Component, serde::Serialize)]
    /// struct Health(i32);
    /// # world! { struct Game { components: [Health] } } let mut game = Game::default();
    /// game.spawn_batch([Health(3), Health(50)]);
    /// let reply = Inspector::new().handle(&mut game, r#"{"find": {"query": "Health < 10"}}"#);
    /// assert!(reply.contains(r#""total":1"#));
    /// ```
    pub fn handle(&mut self, world: &mut W, request: &str) -> String {
        self.session.attend(world);
        protocol::envelope(protocol::Request::parse(request.as_bytes()).and_then(|it| self.session.answer(world, it)))
    }
}

impl<W: Inspectable> Default for Inspector<W> {
    fn default() -> Self {
        Self::new()
    }
}

impl<W: Inspectable> fmt::Debug for Inspector<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (address, control) = (self.address(), self.session.has_control);
        f.debug_struct("Inspector").field("address", &address).field("control", &control).finish_non_exhaustive()
    }
}
