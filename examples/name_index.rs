//! Keeps an index from names to entities in step with the world, with hooks.
//!
//! `cargo run --example name_index`

use ecs::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Rename with `set` or `insert`. A write through `&mut` runs no hook, so the index would miss it.
#[derive(Component)]
struct Name(&'static str);

/// The entities of each name that is in use.
#[derive(Default, Debug)]
struct NameIndex(BTreeMap<&'static str, BTreeSet<Entity>>);

fn index(mut hook: Hook<Game>, entity: Entity, name: &Name) {
    hook.resource_mut::<NameIndex>().0.entry(name.0).or_default().insert(entity);
}

fn forget(mut hook: Hook<Game>, entity: Entity, name: &Name) {
    hook.resource_mut::<NameIndex>().remove(entity, name);
}

fn rename(mut hook: Hook<Game>, entity: Entity, old: &Name, new: &Name) {
    hook.resource_mut::<NameIndex>().remove(entity, old);
    index(hook, entity, new);
}

impl NameIndex {
    fn find(&self, name: &str) -> Vec<Entity> {
        self.0.get(name).into_iter().flatten().copied().collect()
    }

    fn remove(&mut self, entity: Entity, name: &Name) {
        if let Some(entities) = self.0.get_mut(name.0) {
            entities.remove(&entity);
            if entities.is_empty() {
                self.0.remove(name.0);
            }
        }
    }
}

#[system]
fn sink_wrecks(names: Res<NameIndex>, mut commands: Commands<Game>) {
    names.find("wreck").into_iter().for_each(|wreck| commands.despawn(wreck));
}

schedule! { Tick { stage update { sink_wrecks } } }

world! {
    struct Game {
        components: [#[on_add(index)] #[on_replace(rename)] #[on_remove(forget)] Name],
        resources: [NameIndex],
        include: [ecs::Hierarchy],
        schedules: [Tick],
    }
}

fn main() -> Result<(), ecs::Error> {
    let mut game = Game::default();
    let [ship, sailor, _] = ["ship", "sailor", "sailor"].map(|name| game.spawn(Name(name)));
    game.relate(sailor, ship, ChildOf)?;
    println!("at sea:  {:?}", game.resource::<NameIndex>().0);

    game.set(ship, Name("wreck"))?;
    println!("renamed: {:?}", game.resource::<NameIndex>().0);

    game.run::<Tick>();
    println!("sunk:    {:?}", game.resource::<NameIndex>().0);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_follows_renames_commands_cascades_and_clear() -> Result<(), ecs::Error> {
        let mut game = Game::default();
        let find = |game: &Game, name| game.resource::<NameIndex>().find(name);
        let [ship, aboard, ashore] = ["ship", "sailor", "sailor"].map(|name| game.spawn(Name(name)));
        game.relate(aboard, ship, ChildOf)?;
        assert_eq!(find(&game, "sailor"), [aboard, ashore]);

        game.set(ship, Name("wreck"))?;
        assert_eq!((find(&game, "ship"), find(&game, "wreck")), (vec![], vec![ship]));

        game.run::<Tick>();
        assert_eq!((find(&game, "wreck"), find(&game, "sailor")), (vec![], vec![ashore]));

        game.clear();
        assert!(game.resource::<NameIndex>().0.is_empty());
        Ok(())
    }
}
