//! The battle, as loops in a row. A list of the units whose cell was written stands for `Changed`.

use super::spawned;
use crate::harness::{Suite, USUAL};
use crate::workload::{DT, battle::*};
use hecs::{CommandBuffer, Entity, Query, With, World};
use std::hint::black_box;

rules!([] [] Entity);

/// Each loop is a function of its own, as a system is.
#[inline(never)]
pub fn each<Q: Query>(world: &mut World, body: impl FnMut(Q::Item<'_>)) {
    world.query_mut::<Q>().into_iter().for_each(body);
}

pub fn steer(world: &mut World) {
    each::<(&mut Velocity, &Position, &Goal)>(world, |(velocity, position, goal)| velocity.steer(position, goal));
}

pub fn advance<Q: for<'a> Query<Item<'a> = (&'a mut Position, &'a Velocity)>>(world: &mut World) {
    let step = black_box(DT);
    each::<Q>(world, move |(position, velocity)| position.advance(velocity, step));
}

struct Battle {
    world: World,
    army: Vec<Entity>,
    commands: CommandBuffer,
    moved: Vec<Entity>,
    total: u64,
    tick: u64,
}

impl Battle {
    fn new(units: usize) -> Self {
        let (mut world, army) = spawned(units, unit);
        for (i, &id) in army.iter().enumerate() {
            if flies(i) {
                world.insert_one(id, Flying).unwrap();
            }
            if is_shielded(i) {
                world.insert_one(id, Shield(0.0)).unwrap();
            }
        }
        let mut battle = Self { world, army, commands: CommandBuffer::new(), moved: Vec::new(), total: 0, tick: 0 };
        first_orders(units).for_each(|order| battle.obey(order));
        (0..WARM_TICKS).for_each(|_| battle.tick());
        battle
    }

    /// No loop is running, so it needs no buffer.
    fn obey(&mut self, (unit, order): (usize, Order)) {
        let (world, unit) = (&mut self.world, self.army[unit]);
        match order {
            Order::Go(x, y) => world.insert_one(unit, Goal { x, y }).unwrap(),
            Order::Halt => _ = world.remove_one::<Goal>(unit),
            Order::Attack(other) => world.insert_one(unit, Target(self.army[other])).unwrap(),
            Order::Cease => _ = world.remove_one::<Target>(unit),
            Order::Ignite(ticks) => world.insert_one(unit, Burning(ticks)).unwrap(),
        }
    }

    fn tick(&mut self) {
        let Self { world, commands, moved, .. } = self;
        steer(world);
        each::<With<(&mut Velocity, &Position), &Flying>>(world, |(velocity, position)| velocity.lift(position));
        each::<&mut Velocity>(world, |velocity| velocity.drag());
        advance::<(&mut Position, &Velocity)>(world);
        each::<&mut Position>(world, |position| position.confine());
        each::<(&mut Energy, &Velocity)>(world, |(energy, velocity)| energy.rest(velocity));
        each::<(&mut Shield, &Energy)>(world, |(shield, energy)| shield.recharge(energy));
        each::<&mut Cooldown>(world, |cooldown| cooldown.cool());
        each::<(Entity, &mut Cell, &Position)>(world, |(entity, cell, position)| {
            if *cell != position.cell() {
                *cell = position.cell();
                moved.push(entity);
            }
        });
        each::<(Entity, &mut Burning, &mut Health)>(world, |(entity, burning, health)| {
            if burning.burn(health) {
                commands.remove_one::<Burning>(entity);
            }
        });
        each::<(Entity, &mut Shot)>(world, |(entity, shot)| {
            if shot.age() {
                commands.despawn(entity);
            }
        });
        let places = world.view::<&Position>();
        world.query::<(&Target, &mut Cooldown, &Position)>().iter().for_each(|(target, cooldown, position)| {
            if cooldown.fires()
                && let Some(at) = places.get(target.0)
            {
                commands.spawn(shot(*position, *at));
            }
        });
        drop(places);
        let cells = world.view_mut::<(&Cell, &Serial)>();
        self.total +=
            moved.drain(..).filter_map(|unit| cells.get(unit)).map(|(cell, serial)| cell.bits(serial)).sum::<u64>();
        drop(cells);
        commands.run_on(world);
        orders(self.tick, self.army.len()).for_each(|order| self.obey(order));
        self.tick += 1;
    }

    fn checksum(&mut self) -> u64 {
        let mut sum = self.total;
        each::<&Position>(&mut self.world, |position| sum += position.bits());
        each::<(&Health, &Energy)>(&mut self.world, |(health, energy)| sum += bits(health.0) + bits(energy.0));
        each::<&Shield>(&mut self.world, |shield| sum += bits(shield.0));
        sum
    }
}

pub fn cases(suite: &mut Suite) {
    for (name, units) in BATTLES {
        suite.case(name, "loops", USUAL).steady(|| Battle::new(units), Battle::tick, Battle::checksum);
    }
}
