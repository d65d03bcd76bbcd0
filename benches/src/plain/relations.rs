//! Edges as indices.

use crate::harness::{Suite, TUNED};
use crate::workload::components::animals;
use crate::workload::relations::*;

animals!([]);

/// Columns indexed by serial or slot.
struct Hunt {
    predators: (Vec<Place>, Vec<Heading>, Vec<Predator>),
    prey: (Vec<Place>, Vec<Heading>, Vec<Prey>, Vec<Hunters>),
    targets: Vec<Option<u32>>,
    caught: Vec<u32>,
    tally: Tally,
}

impl Hunt {
    fn new() -> Self {
        let mut hunt = Self {
            predators: (0..PREDATORS).map(predator).collect(),
            prey: (0..PREY).map(|slot| prey(slot, 0)).collect(),
            targets: vec![None; PREDATORS as usize],
            caught: Vec::new(),
            tally: Tally::default(),
        };
        (0..WARM_TICKS).for_each(|_| hunt.tick());
        hunt
    }

    fn tick(&mut self) {
        self.tally.tick += 1;
        walk_all(&mut self.predators.0, &self.predators.1);
        walk_all(&mut self.prey.0, &self.prey.1);
        self.chase();
        self.replace_caught();
    }

    fn chase(&mut self) {
        let ((places, headings, _), (prey_places, _, _, hunters)) = (&mut self.predators, &mut self.prey);
        hunters.fill(Hunters(0));
        for (serial, ((place, heading), target)) in (0..).zip(places.iter().zip(headings).zip(&mut self.targets)) {
            let slot = *target.get_or_insert_with(|| choose(serial, self.tally.tick) as u32);
            let goal = prey_places[slot as usize].0;
            heading.0 = steer(place.0, goal);
            hunters[slot as usize].0 += 1;
            if reaches(place.0, goal) && !self.caught.contains(&slot) {
                self.caught.push(slot);
            }
        }
    }

    fn replace_caught(&mut self) {
        let (places, headings, _, hunters) = &mut self.prey;
        for &slot in &self.caught {
            let i = slot as usize;
            self.tally.caught += 1;
            self.tally.dropped += u64::from(hunters[i].0);
            (places[i], headings[i], _, hunters[i]) = prey(slot, self.tally.tick);
        }
        // A target that counts no hunters is a newborn in the slot of the caught prey.
        for target in &mut self.targets {
            *target = target.filter(|&slot| hunters[slot as usize].0 > 0);
        }
        self.caught.clear();
    }

    fn checksum(&mut self) -> u64 {
        let predators = (0..).zip(&self.predators.0).map(|(serial, place)| (serial, place.0));
        let prey = (0..).zip(self.prey.0.iter().zip(&self.prey.3)).map(|(slot, (place, n))| (slot, place.0, n.0));
        self.tally.checksum(predators, prey)
    }
}

fn walk_all(places: &mut [Place], headings: &[Heading]) {
    places.iter_mut().zip(headings).for_each(|(place, heading)| walk(&mut place.0, heading.0));
}

/// Each source's target, and each target's sources.
struct Edges {
    targets: Vec<Option<u32>>,
    sources: Vec<Vec<u32>>,
}

impl Edges {
    fn new(edges: u32) -> Self {
        Self {
            targets: (0..edges).map(|source| Some(source / DEGREE)).collect(),
            sources: (0..edges / DEGREE).map(|target| (target * DEGREE..(target + 1) * DEGREE).collect()).collect(),
        }
    }

    fn despawn_targets(&mut self) {
        let first = self.sources.len() - DESPAWNED_TARGETS;
        self.sources.drain(first..).flatten().for_each(|source| self.targets[source as usize] = None);
    }
}

pub fn cases(suite: &mut Suite) {
    suite.case(HUNT, "indices", TUNED).steady(Hunt::new, Hunt::tick, Hunt::checksum);
    for (name, edges) in DESPAWN_TARGETS {
        suite.case(name, "indices", TUNED).fresh(
            || Edges::new(edges),
            Edges::despawn_targets,
            |edges| edges.targets.iter().flatten().count() as u64,
        );
    }
}
