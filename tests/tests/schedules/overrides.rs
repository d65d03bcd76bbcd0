//! What a world changes about the entries of a module.

use crate::load;
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Serialize, Deserialize)]
struct Height(i32);
#[derive(Serialize, Deserialize)]
struct Gravity(i32);
#[derive(Clone, Serialize, Deserialize)]
struct Landed;
#[derive(Relation, Serialize, Deserialize)]
struct Tows;
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Frozen(bool);

module! {
    trait Physics {
        components: [Height],
        resources: [Gravity = Gravity(10)],
        events: [#[external] Landed],
        relations: [Tows],
        states: [Frozen],
    }
}
schedule! { Tick { transition Frozen {} } }
world! { struct Earth { include: [Physics] } }
world! {
    struct Moon {
        include: [Physics],
        components: [#[overrides] #[name("Altitude")] Height],
        resources: [#[overrides] Gravity = Gravity(2)],
        events: [#[overrides] #[name("Crash")] Landed],
        relations: [#[name("Pulls")] #[overrides] Tows],
        states: [#[overrides] #[name("Still")] Frozen = Frozen(true)],
        schedules: [Tick],
    }
}
world! {
    /// The game before its types moved to a library.
    struct Early {
        components: [#[name("Altitude")] Height],
        resources: [Gravity = Gravity(3)],
        events: [#[external] #[name("Crash")] Landed],
        relations: [#[name("Pulls")] Tows],
        states: [#[name("Still")] Frozen],
    }
}

#[test]
fn a_world_gives_other_first_values() {
    let (earth, moon) = (Earth::default(), Moon::default());
    assert_eq!((earth.resource::<Gravity>().0, earth.resource::<Frozen>()), (10, &Frozen(false)));
    assert_eq!((moon.resource::<Gravity>().0, moon.resource::<Frozen>()), (2, &Frozen(true)));
}

#[test]
fn overridden_names_let_an_old_save_load() {
    let mut early = Early::default();
    let (ship, barge) = (early.spawn(Height(5)), early.spawn(ecs::DespawnOnExit(Frozen(false))));
    early.relate(ship, barge, Tows).unwrap();
    early.send(Landed);
    early.set_state(Frozen(true));
    let mut moon: Moon = load(&serde_json::to_string(&early.save()).unwrap());
    assert_eq!((moon.get::<Height>(ship).unwrap().0, moon.resource::<Gravity>().0), (5, 3));
    assert!(moon.has::<Outgoing<Tows>>(ship));
    assert_eq!(moon.drain::<Landed>().count(), 1);
    moon.run::<Tick>();
    assert_eq!((moon.resource::<Frozen>(), moon.contains(barge)), (&Frozen(true), false));
}
