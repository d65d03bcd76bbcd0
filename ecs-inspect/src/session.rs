//! The handler: what an inspector knows of its world, and the answer to each request.

use crate::events::Events;
use crate::history::History;
use crate::profile::Profile;
use crate::protocol::{Format, Reply, Request, guarded, reply};
use crate::schema::{self, Allowed, Scene, Schema, find_component};
use crate::search::Searches;
use crate::{Inspectable, edit, entities, memory, tree};
use ecs::__private::inspect::{self, Editor, Look, Outline, Tap, Types};
use ecs::{Entity, World};
use serde::Serialize;
use std::any::Any;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// After this long without a request, recording stops and a pause ends.
const PATIENCE: Duration = Duration::from_secs(5);

type Compare = fn(&Schema, &[String; 2]) -> Reply;
type Setter<W> = fn(&mut W, Box<dyn Any>);

/// What needs no world, and so can be used by another thread.
pub struct Desk {
    pub schema: Schema,
    pub compare: OnceLock<Compare>,
}

impl Desk {
    pub fn compare(&self, saves: &[String; 2]) -> Reply {
        guarded(|| self.compare.get().ok_or_else(|| lacks("with_saves()"))?(&self.schema, saves))
    }
}

fn lacks(call: &str) -> String {
    format!("the game does not allow this; add `.{call}` to its `Inspector`")
}

/// What is kept while somebody is looking.
struct Visit {
    last_request: Instant,
    /// The world's, when it was last seen.
    tick: u64,
    /// `None` while the game runs, and otherwise how many updates it may still run.
    steps: Option<u32>,
    /// Whether the last update told the game to wait.
    was_held: bool,
    /// Whether it ran all the same.
    ignores_pause: bool,
    profile: Profile,
    events: Events,
    searches: Searches,
}

pub struct Session<W> {
    pub desk: Arc<Desk>,
    pub has_control: bool,
    pub history: Option<History<W>>,
    pub save: Option<fn(&W, Format) -> Reply>,
    /// Tells a page that the game was started again.
    id: u32,
    schedules: Vec<Outline>,
    editors: Vec<Option<Editor<W>>>,
    setters: Vec<Setter<W>>,
    taps: Vec<fn(&mut W, Option<Tap>)>,
    visit: Option<Visit>,
}

impl<W: Inspectable> Session<W> {
    pub fn new() -> Self {
        let Types { mut schema, editors, setters, taps } = Types::of_world();
        schema::tell_apart(&mut schema);
        Self {
            desk: Arc::new(Desk { schema, compare: OnceLock::new() }),
            has_control: false,
            history: None,
            save: None,
            id: RandomState::new().hash_one(()) as u32,
            schedules: inspect::outlines::<W>(),
            editors,
            setters,
            taps,
            visit: None,
        }
    }

    #[inline]
    pub fn is_attended(&self) -> bool {
        self.visit.is_some()
    }

    pub fn is_paused(&self) -> bool {
        self.visit.as_ref().is_some_and(|visit| visit.steps.is_some())
    }

    pub fn is_stepping(&self) -> bool {
        self.visit.as_ref().is_some_and(|visit| visit.steps > Some(0))
    }

    /// Notes that a request has come.
    pub fn attend(&mut self, world: &mut W) {
        if let Some(visit) = &mut self.visit {
            visit.last_request = Instant::now();
            return self.record(world);
        }
        self.visit = Some(Visit {
            last_request: Instant::now(),
            tick: World::current_tick(world),
            steps: None,
            was_held: false,
            ignores_pause: false,
            profile: Profile::default(),
            events: Events::new(&self.desk),
            searches: Searches::default(),
        });
        self.rewrite(world);
        self.wire(world);
    }

    /// Puts the probe and the taps into the world, or takes them out. The game may have loaded or replaced it.
    fn wire(&self, world: &mut W) {
        inspect::set_probe(world, self.visit.as_ref().map(|visit| &visit.profile.probe));
        for (id, set_tap) in self.taps.iter().enumerate() {
            set_tap(world, self.visit.as_ref().map(|visit| visit.events.taps[id].clone()));
        }
    }

    /// Files what has happened, if the world has moved on.
    pub fn record(&mut self, world: &W) {
        let tick = World::current_tick(world);
        let Some(visit) = self.visit.as_mut().filter(|visit| visit.tick != tick) else { return };
        let from = std::mem::replace(&mut visit.tick, tick);
        visit.ignores_pause = visit.was_held;
        visit.profile.record(from, tick, &self.schedules);
        visit.events.record(from, tick);
        self.history.iter_mut().for_each(|history| history.record(from, world));
    }

    /// Makes the world as it is now the last of the history.
    fn rewrite(&mut self, world: &W) {
        self.history.iter_mut().for_each(|history| history.record(World::current_tick(world), world));
    }

    /// Returns whether the game may run.
    pub fn end_turn(&mut self, world: &mut W) -> bool {
        if self.visit.take_if(|visit| visit.last_request.elapsed() > PATIENCE).is_some() {
            self.history.iter_mut().for_each(History::clear);
        }
        self.wire(world);
        let Some(visit) = &mut self.visit else { return true };
        // Views may have run since the last tick, which are no part of the next.
        visit.profile.probe.take();
        visit.was_held = visit.steps == Some(0);
        visit.steps = visit.steps.map(|steps| steps.saturating_sub(1));
        !visit.was_held
    }

    fn visit(&mut self) -> &mut Visit {
        self.visit.as_mut().expect("a request starts a visit")
    }

    pub fn answer(&mut self, world: &mut W, request: Request) -> Reply {
        if request.needs_control() && !self.has_control {
            return Err(lacks("with_control()"));
        }
        guarded(|| self.dispatch(world, request))
    }

    fn dispatch(&mut self, world: &mut W, request: Request) -> Reply {
        let desk = self.desk.clone();
        let (schema, tick) = (&desk.schema, World::current_tick(world));
        let scene = Scene { schema, look: Look::at(world) };
        match request {
            Request::World {} => {
                let allowed =
                    Allowed { control: self.has_control, history: self.history.is_some(), saves: self.save.is_some() };
                return schema::describe(schema, &self.schedules, allowed);
            }
            Request::Find { query, offset, limit } => return self.visit().searches.find(scene, query, offset, limit.0),
            Request::Tree { relation, open, offset, limit } => {
                return tree::page(scene, &relation, &open, offset, limit.0);
            }
            Request::Entity { id, limit } => return entities::entity(scene, id, limit.0),
            Request::Resources {} => return entities::resources(scene),
            Request::Events {} => return self.visit().events.list(schema, tick),
            Request::Profile { system, tick: chosen } => {
                return self.visit().profile.report(system, chosen.unwrap_or(tick));
            }
            Request::Memory {} => return memory::report(scene, &self.schedules),
            Request::Changes { entity, component } => return self.history()?.changes(schema, entity, &component),
            Request::Save { format } => return self.save.ok_or_else(|| lacks("with_saves()"))?(world, format),
            Request::Compare { saves } => return desk.compare(&saves),

            Request::Status {} => {}
            Request::Pause {} => self.visit().steps = Some(0),
            Request::Resume {} => self.visit().steps = None,
            Request::Step { by } => self.step(world, by)?,
            Request::Seek { tick } => self.seek(world, tick)?,

            Request::Set { entity, component, path, value } => {
                let column = find_component(schema, &component)?;
                let value = edit::component(scene, entity, column, &path, value)?;
                self.edit(world, column, |editor, world| (editor.set)(world, entity, value))?;
            }
            Request::Insert { entity, component, value } => {
                let column = find_component(schema, &component)?;
                let value = edit::new_component(scene, column, value.as_deref())?;
                self.edit(world, column, |editor, world| (editor.insert)(world, entity, value))?;
            }
            Request::Remove { entity, component } => {
                self.edit(world, find_component(schema, &component)?, |editor, world| (editor.remove)(world, entity))?;
            }
            Request::SetResource { resource, path, value } => {
                let (id, value) = edit::resource(scene, &resource, &path, value)?;
                self.setters[id](world, value);
                self.rewrite(world);
            }
            Request::Despawn { entity } => self.despawn(world, entity)?,
        }
        self.status(world)
    }

    fn edit(
        &mut self,
        world: &mut W,
        column: usize,
        call: impl FnOnce(&Editor<W>, &mut W) -> Result<(), ecs::Error>,
    ) -> Result<(), String> {
        let editor = self.editors[column].as_ref().ok_or("that component is kept by the world itself")?;
        call(editor, world).map(|()| self.rewrite(world)).map_err(|error| error.to_string())
    }

    fn despawn(&mut self, world: &mut W, entity: Entity) -> Result<(), String> {
        World::despawn(world, entity).map(|()| self.rewrite(world)).map_err(|error| error.to_string())
    }

    fn history(&self) -> Result<&History<W>, String> {
        self.history.as_ref().ok_or_else(|| lacks("with_history(ticks)"))
    }

    fn seek(&mut self, world: &mut W, tick: u64) -> Result<(), String> {
        self.history()?.seek(world, tick)?;
        let visit = self.visit();
        (visit.tick, visit.steps) = (tick, Some(0));
        Ok(())
    }

    /// Goes through what is recorded, and lets the game run for the rest.
    fn step(&mut self, world: &mut W, by: i32) -> Result<(), String> {
        let (now, count) = (World::current_tick(world), by.unsigned_abs() as usize);
        if by < 0 {
            let earlier = self.history()?.ticks().into_iter().rev().filter(|&tick| tick < now).take(count);
            return self.seek(world, earlier.min().ok_or("no earlier tick is recorded")?);
        }
        let recorded = self.history.as_ref().map(History::ticks).unwrap_or_default();
        let later: Vec<_> = recorded.into_iter().filter(|&tick| tick > now).take(count).collect();
        later.last().map_or(Ok(()), |&tick| self.seek(world, tick))?;
        let steps = &mut self.visit().steps;
        *steps = Some(steps.unwrap_or(0).saturating_add((count - later.len()) as u32));
        Ok(())
    }

    fn status(&mut self, world: &W) -> Reply {
        #[derive(Serialize)]
        struct Status {
            session: u32,
            tick: u64,
            entities: usize,
            paused: bool,
            ignores_pause: bool,
            recorded: Vec<u64>,
        }
        reply(&Status {
            session: self.id,
            tick: World::current_tick(world),
            entities: World::len(world),
            paused: self.is_paused(),
            ignores_pause: self.is_paused() && self.visit().ignores_pause,
            recorded: self.history.as_ref().map(History::ticks).unwrap_or_default(),
        })
    }
}
