//! Takes each step in a world and in the model.

use crate::copies::Copies;
use crate::history::{Edits, Pick, Pool, Route, Spawning, Step};
use crate::model::{Model, Refusal, Row};
use crate::systems::{Ping, Script, Scripted, Spawned, Tick};
use crate::values::{self, A, B, C, D, Edit, Kind, SHAPES, Shape, Value, make_edit, with_kind, with_shape};
use crate::worlds::{Record, Subject};
use ecs::prelude::*;
use ecs::{Pinned, VectorWidth};

pub struct Driver<W> {
    pub world: W,
    pub model: Model,
    pub copies: Copies<W>,
    /// In the order of the model's pins.
    pub pins: Vec<Pinned<Record>>,
    /// How many values of `D` existed before this history, as one that failed may have leaked some.
    pub earlier_tokens: isize,
    serial: u32,
}

/// Checks a history in one world, and returns the ids that were alive after each step.
pub fn replay<W: Subject>(history: &[Step]) -> Vec<Vec<Entity>> {
    let earlier_tokens = values::tokens();
    let model = Model { hooks: W::HOOKS, ..Model::default() };
    let mut driver =
        Driver { world: W::default(), model, copies: Copies::default(), pins: Vec::new(), earlier_tokens, serial: 0 };
    let ending = [Step::CheckEverything(0, 100), Step::Look, Step::Replicate, Step::Run(u32::MAX)];
    let mut ids = Vec::new();
    for step in history.iter().chain(&ending) {
        driver.take(step);
        driver.check();
        ids.push(driver.model.having(|_| true));
    }
    drop(driver);
    assert_eq!(values::tokens(), earlier_tokens, "{}: each value is dropped once", W::NAME);
    ids
}

fn choose<T: Copy>(from: &[T], pick: Pick) -> Vec<T> {
    (0..pick.count.min(from.len())).map(|nth| from[(pick.start + nth * pick.stride) % from.len()]).collect()
}

/// Goes on after each error with what the batch left in its iterator.
fn edit_in_batches<W: Subject>(world: &mut W, edits: &[Edit]) -> Vec<ecs::Error> {
    let alike = |a: &Edit, b: &Edit| match (a, b) {
        (Edit::Insert(_, a, n), Edit::Insert(_, b, m)) => (a, n) == (b, m),
        (Edit::Remove(_, a), Edit::Remove(_, b)) => a == b,
        _ => false,
    };
    let mut errors = Vec::new();
    for batch in edits.chunk_by(alike) {
        let mut entities = batch.iter().filter_map(|edit| match *edit {
            Edit::Insert(entity, ..) | Edit::Remove(entity, _) => Some(entity),
            _ => None,
        });
        match batch[0] {
            Edit::Insert(_, shape, number) => errors.extend(std::iter::from_fn(|| {
                with_shape!(shape, make => world.insert_batch(entities.by_ref().map(|it| (it, make(number))))).err()
            })),
            Edit::Remove(_, kind) => {
                errors
                    .extend(std::iter::from_fn(|| with_kind!(kind, T => world.remove_batch::<T>(&mut entities)).err()));
            }
            other => errors.extend(make_edit!(world, other, Ok(())).err()),
        }
    }
    errors
}

impl Model {
    pub fn having(&self, test: impl Fn(&Row) -> bool) -> Vec<Entity> {
        self.rows.iter().filter(|(_, row)| test(row)).map(|(&entity, _)| entity).collect()
    }

    /// It may name an entity twice.
    pub fn pick(&self, pick: Pick) -> Vec<Entity> {
        match pick.pool {
            Pool::Dead => choose(&Vec::from_iter(self.dead.iter().copied()), pick),
            Pool::Favourites if !self.favourites.is_empty() => choose(&self.favourites, pick),
            _ => choose(&self.having(|_| true), pick),
        }
    }

    fn resolve(&self, edits: Edits, serial: u32) -> Vec<Edit> {
        let each = |pick, edit: &dyn Fn(Entity) -> Edit| self.pick(pick).into_iter().map(edit).collect();
        match edits {
            Edits::Spawn => vec![Edit::Spawn(serial)],
            Edits::Despawn(pick) => each(pick, &Edit::Despawn),
            Edits::Insert(pick, shape, number) => each(pick, &|entity| Edit::Insert(entity, shape, number)),
            Edits::Remove(pick, kind) => each(pick, &|entity| Edit::Remove(entity, kind)),
            Edits::Renew(pick, kind, number) => {
                let both = |entity| [Edit::Remove(entity, kind), Edit::Insert(entity, kind as Shape, number)];
                self.pick(pick).into_iter().flat_map(both).collect()
            }
            Edits::Relate(link, sources, targets, number) => {
                let pairs = self.pick(sources).into_iter().zip(self.pick(targets).into_iter().cycle());
                pairs.map(|(source, target)| Edit::Relate(link, source, target, number)).collect()
            }
            Edits::Unrelate(link, pick) => {
                let edges = choose(&self.edges[link as usize], pick).into_iter();
                let ends = edges
                    .map(|it| if pick.pool == Pool::Dead { (it.target, it.source) } else { (it.source, it.target) });
                ends.map(|(source, target)| Edit::Unrelate(link, source, target)).collect()
            }
        }
    }
}

impl<W: Subject> Driver<W> {
    fn take(&mut self, step: &Step) {
        let (world, model) = (&mut self.world, &mut self.model);
        match *step {
            Step::Spawn(how, shape, count, first) => self.spawn(how, shape, first..first + count as u32),
            Step::Edit(route, ref edits) => self.edit(route, edits),
            Step::Set(pick, kind, number) => {
                for entity in model.pick(pick) {
                    let result = with_kind!(kind, T => world.set(entity, T::new(number)));
                    assert_eq!(result.map_err(Refusal::from), model.set(entity, kind, number), "{}", W::NAME);
                }
            }
            Step::GetMut(pick, kind, number) => {
                model.pick(pick).into_iter().for_each(|entity| self.get_mut(entity, kind, number));
            }
            Step::Take(pick, kind) => {
                for entity in model.pick(pick) {
                    let taken = with_kind!(kind, T => world.take::<T>(entity).as_ref().map(T::number));
                    assert_eq!(taken, model.take(entity, kind), "{}: take {entity}", W::NAME);
                }
            }
            Step::EagerSweep(how) => self.eager_sweep(how),
            Step::LazySweep(how) => self.lazy_sweep(how),
            Step::Ping(pick) => {
                for entity in model.pick(pick) {
                    world.send(Ping(entity));
                    model.ping(entity);
                }
            }
            Step::Run(enabled) => {
                world.resource_mut::<Script>().enabled = enabled;
                world.run::<Tick>();
                model.run(enabled);
            }
            Step::Clear => {
                world.clear();
                model.clear();
            }
            // One world never shrinks, and the others must get its ids.
            Step::ShrinkToFit if W::NAME == "blocks with hooks" => {}
            Step::ShrinkToFit => world.shrink_to_fit(),
            Step::Reserve(count) => world.reserve::<(A, B, C, D)>(count),
            Step::Sort(modulus) => {
                let mut rows = world.rows();
                rows.sort_by_key(|&(_, a, _)| a % modulus);
                world.sort(modulus);
                assert_eq!(world.rows(), rows, "{}: the sort is stable", W::NAME);
            }
            Step::FillGroup(number) => self.fill_group(number),
            Step::Compact(past_pins) => {
                world.compact(past_pins);
                assert!(!self.pins.is_empty() || world.records().1 == 0.0, "{}: holes are left", W::NAME);
            }
            Step::Pin(pick) => {
                model.favourites = model.pick(pick);
                model.favourites.clone().into_iter().for_each(|entity| self.pin(entity));
            }
            Step::Unpin(stride) => {
                for at in (0..self.pins.len()).step_by(stride).rev() {
                    self.pins.remove(at);
                    model.pins.remove(at);
                }
            }
            Step::ContinueInClone => {
                *world = world.clone();
                model.pins = model.abandoned_pins();
            }
            Step::Snapshot(slot) => self.snapshot(slot),
            Step::Restore(slot) => self.restore(slot),
            Step::ChangeWorlds => self.change_worlds(),
            Step::Look => self.look(),
            Step::Replicate => self.replicate(),
            Step::Configure { wide, parallel } => {
                world.set_vector_width(if wide { VectorWidth::Widest } else { VectorWidth::Baseline });
                world.set_parallel(parallel);
            }
            Step::CheckEverything(start, end) => self.check_everything(start..end),
        }
    }

    fn run_script(&mut self, script: Script) {
        *self.world.resource_mut::<Script>() = script;
        self.world.run::<Scripted>();
    }

    fn spawn(&mut self, how: Spawning, shape: Shape, numbers: std::ops::Range<u32>) {
        let world = &mut self.world;
        let entities = match how {
            Spawning::Singly => numbers.clone().map(|n| with_shape!(shape, make => world.spawn(make(n)))).collect(),
            Spawning::Batch => with_shape!(shape, make => world.spawn_batch(numbers.clone().map(make))),
            Spawning::Spawner => {
                let spawns = numbers.clone().map(|number| (shape, number)).collect();
                self.run_script(Script { spawns, ..Script::default() });
                std::mem::take(&mut self.world.resource_mut::<Spawned>().0)
            }
        };
        assert_eq!(entities.len(), numbers.len());
        entities.into_iter().zip(numbers).for_each(|(entity, number)| self.model.spawn(entity, SHAPES[shape], number));
    }

    fn edit(&mut self, route: Route, plans: &[Edits]) {
        let mut edits = Vec::new();
        for &plan in plans {
            self.serial += 1;
            edits.extend(self.model.resolve(plan, self.serial));
        }
        let world = &mut self.world;
        let mut errors = Vec::new();
        match route {
            Route::Direct => errors.extend(edits.iter().filter_map(|&edit| make_edit!(world, edit, Ok(())).err())),
            Route::Batches => errors = edit_in_batches(world, &edits),
            Route::Commands => self.run_script(Script { edits: edits.clone(), ..Script::default() }),
            Route::Sender => {
                let sender = world.command_sender();
                sender.send(|commands| edits.iter().for_each(|&edit| make_edit!(commands, edit, ()))).unwrap();
                self.run_script(Script::default());
            }
        }
        if !matches!(route, Route::Direct | Route::Batches) {
            errors.extend(self.world.skipped_commands().iter().map(|skipped| skipped.error.clone()));
        }

        let numbered = self.world.query::<(Entity, &B)>().into_iter();
        let new: Vec<_> = numbered.filter(|(entity, _)| !self.model.rows.contains_key(entity)).collect();
        let spawned = |number| new.iter().find(|(_, b)| b.number() == number).expect("it was spawned").0;
        let refusals: Vec<_> = edits.iter().filter_map(|&edit| self.model.edit(edit, spawned).err()).collect();
        assert_eq!(errors.into_iter().map(Refusal::from).collect::<Vec<_>>(), refusals, "{}", W::NAME);
    }

    fn get_mut(&mut self, entity: Entity, kind: Kind, number: Option<u32>) {
        let before = with_kind!(kind, T => self.world.get_mut::<T>(entity).map(|mut guard| {
            let before = guard.number();
            if let Some(number) = number {
                *guard = T::new(number);
            }
            before
        }));
        assert_eq!(before, self.model.get(entity, kind), "{}: get_mut {entity}", W::NAME);
        if let (Some(_), Some(number)) = (before, number) {
            self.model.row(entity).write(kind, number);
        }
    }

    fn fill_group(&mut self, number: u32) {
        for (entity, ..) in self.world.rows() {
            let row = self.model.row(entity);
            W::GROUP.iter().for_each(|&kind| row.write(kind, row.get(kind).unwrap()));
            row.write(Kind::A, number);
        }
        self.world.fill(number);
    }

    fn pin(&mut self, entity: Entity) {
        let pin = self.world.pin(entity);
        let has_record = W::HAS_RECORDS && self.model.rows.get(&entity).is_some_and(Row::has_record);
        assert_eq!(pin.is_some(), has_record, "{}: pin {entity}", W::NAME);
        if let Some(pin) = pin {
            self.serial += 1;
            self.model.pin(entity, self.serial);
            self.pins.push(pin);
        }
    }
}
