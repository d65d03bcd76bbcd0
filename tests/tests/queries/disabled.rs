use super::*;
use ecs::{Copied, Disabled, IncludeDisabled};
use std::collections::BTreeMap;

#[system]
fn plain(#[write] value: &mut Plain) {
    value.0 += 1;
}

#[system(parallel)]
fn split(#[write] value: &mut Split) {
    value.0 += 1;
}

#[system(parallel(grain = 16))]
fn grouped(#[write] value: &mut Grouped) {
    value.0 += 1;
}

#[system]
fn recorded(mut values: Query<&mut Recorded>) {
    values.par_for_each(|value| value.0 += 1);
}

#[system]
#[filter(Changed<Grouped>, IncludeDisabled)]
fn watch_all(entity: Entity, mut seen: ResMut<Seen>) {
    seen.push(entity);
}

#[system]
#[filter(Changed<Compared>)]
fn watch(entity: Entity, mut seen: ResMut<Seen>) {
    seen.push(entity);
}

/// Its two queries write one component, and never meet.
#[system]
fn toggle(on: Query<(Entity, &mut Plain)>, off: Query<(Entity, &mut Plain), Disabled>, mut commands: Commands<Game>) {
    on.iter().for_each(|(entity, _)| commands.disable(entity));
    off.iter().for_each(|(entity, _)| commands.enable(entity));
}

#[system]
fn inherit(#[edge] _edge: &ChildOf, #[write] own: &mut Compared, #[target] parent: &Plain) {
    own.0 = parent.0;
}

schedule! {
    Tick { #[fused] stage work { plain, split, grouped, recorded } stage look { watch_all } }
    Look { stage only { watch_all } }
    Watch { stage only { watch } }
    Toggle { stage only { toggle } }
    Inherit { stage only { inherit } }
}
world! {
    #[derive(Clone)]
    struct Game {
        components: [Plain, Grouped, Recorded, Split, Compared],
        resources: [Seen],
        relations: [ChildOf],
        groups: [(Grouped,)],
        sectors: [(Recorded,)],
        schedules: [Tick, Look, Watch, Toggle, Inherit],
    }
}

/// For each entity, whether it is disabled and the value of all its components.
type Model = BTreeMap<Entity, (bool, i32)>;

fn check(game: &Game, model: &Model) {
    macro_rules! layouts {
        ($($layout:ident)*) => {$(
            let query = game.query::<(Entity, Copied<$layout>)>();
            let listed: Model = query.iter().map(|(entity, value)| (entity, (false, value.0))).collect();
            assert!(listed.iter().eq(model.iter().filter(|(_, it)| !it.0)));
            assert_eq!(query.count(), listed.len());
            for (&entity, &(is_disabled, value)) in model {
                assert_eq!((query.contains(entity), game.copied(entity)), (!is_disabled, Some($layout(value))));
            }
        )*};
    }
    layouts!(Plain Grouped Recorded Split);
    let disabled = game.query_filtered::<Entity, Disabled>();
    assert!(model.iter().all(|(&it, &(off, _))| game.is_disabled(it) == off && disabled.contains(it) == off));
    assert_eq!(game.query::<Entity>().count() + disabled.count(), model.len());
    assert_eq!(game.query_filtered::<&Grouped, IncludeDisabled>().count(), model.len());
}

#[test]
fn every_layout_copy_and_replica_agrees_with_a_model() {
    let (mut game, mut model, mut seed) = (Game::default(), Model::new(), 7_u64);
    let (mut replica, mut reader, mut snapshot) = (Game::default(), ecs::DeltaReader::default(), game.snapshot());
    let mut random = |below: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % below
    };
    for round in 0..12 {
        let bundles = (0..if round == 0 { 4500 } else { 40 }).map(|_| (Plain(0), Grouped(0), Recorded(0), Split(0)));
        let new = game.spawn_batch(bundles);
        model.extend(new.iter().map(|&entity| (entity, (false, 0))));
        for _ in 0..8 {
            let (action, len) = (random(3), [1, 3, 150][random(3)]);
            for entity in model.keys().copied().skip(random(model.len())).take(len).collect::<Seen>() {
                match action {
                    0 => game.disable(entity).map(|()| model.get_mut(&entity).unwrap().0 = true),
                    1 => game.enable(entity).map(|()| model.get_mut(&entity).unwrap().0 = false),
                    _ => game.despawn(entity).map(|()| _ = model.remove(&entity)),
                }
                .unwrap();
            }
        }
        game.run::<Tick>();
        model.values_mut().filter(|it| !it.0).for_each(|it| it.1 += 1);
        let mut seen = take_seen(&mut game);
        seen.sort();
        assert!(seen.iter().eq(model.iter().filter(|(it, (off, _))| !off || new.contains(it)).map(|it| it.0)));

        replica.apply_delta(&game.delta(&mut reader)).unwrap();
        game.snapshot_into(&mut snapshot);
        let checksum = game.checksum();
        game.run::<Toggle>();
        assert_ne!(game.checksum(), checksum);
        game.restore(&snapshot);
        if round % 4 == 3 {
            game = reloaded(&game);
        }
        assert_eq!(game.checksum(), checksum);
        check(&game, &model);
        check(&replica, &model);
    }
}

#[test]
fn changes_wait_until_the_entity_is_enabled() {
    let mut game = Game::default();
    let [old, same, new] = [(); 3].map(|()| game.spawn(Compared(0)));
    game.disable(new).unwrap();
    game.run::<Watch>();
    assert_eq!(take_seen(&mut game), [old, same]);
    for (entity, value) in [(old, 1), (same, 0)] {
        game.disable(entity).unwrap();
        game.set(entity, Compared(value)).unwrap();
    }
    game.run::<Watch>();
    let mut game = reloaded(&game);
    [old, same, new].into_iter().for_each(|entity| game.enable(entity).unwrap());
    (0..2).for_each(|_| game.run::<Watch>());
    assert_eq!(take_seen(&mut game), [old, new]);
}

#[test]
fn commands_switch_entities_and_edge_systems_pass_either_end_by() {
    let mut game = Game::default();
    let (parent, child) = (game.spawn(Plain(5)), game.spawn(Compared(0)));
    game.relate(child, parent, ChildOf).unwrap();
    game.run::<Toggle>();
    game.run::<Inherit>();
    game.run::<Toggle>();
    game.disable(child).unwrap();
    game.run::<Inherit>();
    assert_eq!(game.get(child), Some(&Compared(0)));
    game.enable(child).unwrap();
    game.run::<Inherit>();
    assert_eq!(game.get(child), Some(&Compared(5)));
}

#[test]
fn it_leaves_no_trace_and_a_dead_entity_is_refused() {
    let mut game = Game::default();
    let entity = game.spawn(Plain(0));
    let trace = |game: &Game| (game.checksum(), serde_json::to_string(&game.save()).unwrap(), format!("{game:?}"));
    let before = trace(&game);
    assert!(!format!("{before:?}").contains("(disabled)"));
    (0..2).for_each(|_| game.disable(entity).unwrap());
    assert_eq!(format!("{:?}", game.inspect(entity)), "Entity(0v1) {Plain, (disabled)}");
    (0..2).for_each(|_| game.enable(entity).unwrap());
    assert_eq!(trace(&game), before);
    game.disable(entity).unwrap();
    game.despawn(entity).unwrap();
    let heir = game.spawn(Plain(0));
    assert!(game.disable(entity).is_err() && game.enable(entity).is_err());
    assert!(heir.index() == entity.index() && !game.is_disabled(heir) && !game.is_disabled(entity));
}

#[test]
fn a_world_with_one_component_still_infers_it() {
    world! { struct Small { components: [Plain] } }
    let mut small = Small::default();
    let entity = small.spawn(Plain(4));
    assert_eq!(format!("{:?}", small.get(entity)), "Some(Plain(4))");
}

#[test]
fn a_loop_over_a_group_neither_writes_nor_marks_disabled_rows() {
    let mut game = Game::default();
    let all = game.spawn_batch((0..200).map(|_| Grouped(0)));
    let written = |game: &mut Game| {
        let mut calls = 0;
        game.query_mut::<&mut Grouped>().for_each(|value| (value.0, calls) = (value.0 + 1, calls + 1));
        game.run::<Look>();
        let seen = std::mem::take(&mut *game.resource_mut::<Seen>());
        assert_eq!((seen.len(), game.query::<&Grouped>().iter().count()), (calls, calls));
        seen
    };
    assert_eq!(written(&mut game), all);
    // A whole span in the middle, a single row, and the last span.
    let is_off = |at: &usize| matches!(at, 64..128 | 130 | 192..);
    (0..200).filter(is_off).for_each(|at| game.disable(all[at]).unwrap());
    assert!(written(&mut game).into_iter().eq((0..200).filter(|at| !is_off(at)).map(|at| all[at])));
    assert!((0..200).all(|at| game.get::<Grouped>(all[at]).unwrap().0 == if is_off(&at) { 1 } else { 2 }));
    all.iter().for_each(|&entity| game.enable(entity).unwrap());
    assert_eq!(written(&mut game), all);
}

#[test]
fn no_stale_or_forged_id_leads_to_a_disabled_entity_or_its_neighbour() {
    for has_despawned in [false, true] {
        let mut game = Game::default();
        let all = game.spawn_batch((0..4).map(Plain));
        if has_despawned {
            game.despawn(all[3]).unwrap();
        }
        game.disable(all[1]).unwrap();
        let query = game.query::<&Plain>();
        for (index, generation) in (1..3).flat_map(|index| [0, 1, 2, u32::MAX].map(|it| (index, it))) {
            let id = Entity::from_bits(index << 32 | u64::from(generation)).unwrap();
            assert_eq!(query.get(id).map(|value| value.0), (id == all[2]).then_some(2));
        }
    }
}
