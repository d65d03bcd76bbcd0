//! The same types and systems in five worlds, and the calls that only some layouts have.

use crate::systems::{Common, Scripted, Tick, added, removed, replaced};
use crate::values::{A, B, C, D, Kind, R, Value, Z};
use ecs::prelude::*;
use ecs::{Checksum, Has, Pinned, Replicate, Rollback, Runs};

/// The members of the sector that histories pin.
pub type Record = (C, D, R);
pub const RECORD: [Kind; 3] = [Kind::C, Kind::D, Kind::R];

/// A world under test. The defaults are for one that lacks the layout.
pub trait Subject:
    Common + Has<D> + Has<R> + Runs<Tick> + Runs<Scripted> + Rollback + Checksum + Replicate + Clone + Default
{
    const NAME: &str;
    const HOOKS: bool = false;
    /// The members of the group that owns `A` and `B`.
    const GROUP: &[Kind] = &[];
    const HAS_RECORDS: bool = false;

    /// Each row of that group, with its `A` and `B`.
    fn rows(&self) -> Vec<(Entity, u32, u32)> {
        Vec::new()
    }

    /// Sorts that group by `A` modulo a number.
    fn sort(&mut self, _modulus: u32) {}

    /// Sets the `A` of each row through the group's slices.
    fn fill(&mut self, _number: u32) {}

    /// The length and fragmentation of the sector of [`Record`].
    fn records(&self) -> (usize, f32) {
        (0, 0.0)
    }

    fn compact(&mut self, _past_pins: bool) {}

    fn pin(&mut self, _entity: Entity) -> Option<Pinned<Record>> {
        None
    }
}

macro_rules! group_methods {
    ($($member:ident)*) => {
        const GROUP: &[Kind] = &[$(Kind::$member),*];

        fn rows(&self) -> Vec<(Entity, u32, u32)> {
            let group = self.group::<($($member,)*)>();
            let (entities, slices) = (group.entities(), group.slices());
            assert_eq!([entities.len(), slices.0.len(), slices.1.len()], [group.len(); 3]);
            (0..group.len()).map(|row| (entities[row], slices.0[row].number(), slices.1[row].number())).collect()
        }

        fn sort(&mut self, modulus: u32) {
            self.group_mut::<($($member,)*)>().sort_by_key(|_, row| row.0.0 % modulus);
        }

        fn fill(&mut self, number: u32) {
            self.group_mut::<($($member,)*)>().slices_mut().0.fill(A(number));
        }
    };
}

macro_rules! sector_methods {
    () => {
        const HAS_RECORDS: bool = true;

        fn records(&self) -> (usize, f32) {
            (self.sector::<Record>().len(), self.sector::<Record>().fragmentation())
        }

        fn compact(&mut self, past_pins: bool) {
            if past_pins {
                self.sector_mut::<Record>().compact();
            } else {
                self.sector_mut::<Record>().try_compact();
            }
        }

        fn pin(&mut self, entity: Entity) -> Option<Pinned<Record>> {
            self.sector_mut::<Record>().pin(entity).ok()
        }
    };
}

world! {
    #[derive(Clone)]
    pub struct Blocks { include: [Common], components: [#[inert] D, R], schedules: [Tick, Scripted] }
}

impl Subject for Blocks {
    const NAME: &str = "blocks";
}

world! {
    #[derive(Clone)]
    pub struct HookedBlocks {
        include: [Common],
        components: [#[on_add(added)] #[on_replace(replaced)] #[on_remove(removed)] D, R],
        schedules: [Tick, Scripted],
    }
}

impl Subject for HookedBlocks {
    const NAME: &str = "blocks with hooks";
    const HOOKS: bool = true;
}

world! {
    #[derive(Clone)]
    pub struct Groups {
        include: [Common],
        components: [#[on_add(added)] #[on_replace(replaced)] #[on_remove(removed)] #[inert] D, R],
        groups: [(A, B, Z), (C,), (D, R)],
        schedules: [Tick, Scripted],
    }
}

impl Subject for Groups {
    const NAME: &str = "groups";
    const HOOKS: bool = true;
    group_methods!(A B Z);
}

world! {
    #[derive(Clone)]
    pub struct Sectors {
        include: [Common],
        components: [#[on_add(added)] #[on_replace(replaced)] #[on_remove(removed)] D, R],
        sectors: [(A, Z, B), (C, D, R)],
        schedules: [Tick, Scripted],
    }
}

impl Subject for Sectors {
    const NAME: &str = "sectors";
    const HOOKS: bool = true;
    sector_methods!();
}

world! {
    #[derive(Clone)]
    pub struct Mixed {
        include: [Common],
        components: [#[inert] D, R],
        groups: [(A, B)],
        sectors: [(C, D, R)],
        schedules: [Tick, Scripted],
    }
}

impl Subject for Mixed {
    const NAME: &str = "mixed";
    group_methods!(A B);
    sector_methods!();
}
