//! One world with every layout and kind of relation, and the means to drive it.

use ecs::Delta;
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

macro_rules! values {
    ($($(#[$hint:meta])* $derive:ident $name:ident;)*) => {$(
        #[derive($derive, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        $(#[$hint])*
        pub struct $name(pub u32);
    )*};
}

values! {
    Component Plain;
    #[component(split)] Component Split;
    #[component(compare, versioned)] Component Compared;
    Component Left;
    Component Right;
    Component Inner;
    Component Outer;
    Relation Owes;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Weather(pub u32);

/// What the next tick spawns, and the ids that its `Spawner` gave.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Orders {
    pub chosen: Vec<Entity>,
    pub count: u32,
    pub promised: Vec<Entity>,
}

#[system]
fn choose(orders: Res<Transient<Orders>>, mut commands: Commands<Game>) {
    orders.chosen.iter().for_each(|&entity| commands.spawn_at(entity, Plain(1)));
    (0..orders.count).for_each(|n| commands.spawn(Split(n)));
}

#[system]
fn promise(mut orders: ResMut<Transient<Orders>>, mut spawner: Spawner<Game>) {
    orders.promised = (0..orders.count).map(|n| spawner.spawn(Plain(n))).collect();
}

#[system]
fn accrue(#[edge] debt: &mut Owes, #[write] plain: &mut Plain) {
    debt.0 += plain.0 % 2;
}

schedule! { pub Tick { stage update { choose -> promise } } }
schedule! { pub Interest { stage update { accrue } } }

world! {
    pub struct Game {
        components: [Plain, Split, Compared, Left, Right, Inner, Outer],
        groups: [(Left, Right)],
        sectors: [(Inner, Outer)],
        resources: [Weather, Transient<Orders>],
        relations: [Owes],
        include: [ecs::Hierarchy],
        schedules: [Tick, Interest],
    }
}

pub fn id(index: u32, generation: u32) -> Entity {
    Entity::from_bits(u64::from(index) << 32 | u64::from(generation)).unwrap()
}

pub fn bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

/// The delta as it comes off the wire.
pub fn sent(delta: &Delta<Game>) -> Delta<Game> {
    postcard::from_bytes(&bytes(delta)).unwrap()
}

pub fn reloaded(game: &Game) -> Game {
    let mut loaded = Game::default();
    loaded.load(&mut postcard::Deserializer::from_bytes(&bytes(&game.save()))).unwrap();
    loaded
}

pub fn within(indices: impl std::ops::RangeBounds<u32>) -> Game {
    let mut game = Game::default();
    game.set_id_partition(indices).unwrap();
    game
}

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % bound
    }

    pub fn pick(&mut self, entities: &[Entity]) -> Option<Entity> {
        entities.get(self.below(entities.len().max(1) as u32) as usize).copied()
    }
}
