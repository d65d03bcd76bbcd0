//! A loaded world has the future of the saved one.

use crate::formats::{Dice, FORMATS, Format};
use crate::sim::*;
use ecs::prelude::*;
use ecs::{Checksum, Persist, Runs, Snapshot};
use serde::{Deserialize, Serialize};

fn goes_on_alike<W: Units + Runs<Tick> + Persist + Checksum + Default>() {
    for (seed, format) in (0..24).zip(FORMATS.into_iter().cycle()) {
        let (mut world, mut dice) = (played::<W>(140, seed / 2), Dice(seed.into()));
        (0..60).for_each(|_| meddle(&mut world, &mut dice));
        let mut loaded: W = format.reload(&world);
        assert_eq!(loaded.diff(&world), None, "seed {seed}");
        assert_eq!(format.write(&loaded.save()), format.write(&world.save()), "seed {seed}");
        assert_eq!(future(&mut loaded, 7), future(&mut world, 7), "seed {seed}");
        assert_eq!(loaded.checksum(), world.checksum(), "seed {seed}");
    }
}

#[test]
fn a_loaded_world_goes_on_with_the_same_ids_order_and_checksum() {
    goes_on_alike::<Game>();
}

#[test]
fn so_does_one_with_groups_and_sectors() {
    goes_on_alike::<Packed>();
}

#[test]
fn a_load_replaces_a_running_world_and_keeps_its_settings_and_senders() {
    let (mut saved, mut running) = (played::<Game>(20, 5), played::<Game>(300, 9));
    running.set_vector_width(ecs::VectorWidth::Baseline);
    let sender = running.command_sender();
    Format::Postcard.load(&mut running, &Format::Postcard.write(&saved.save())).unwrap();
    assert_eq!(running.vector_width(), ecs::VectorWidth::Baseline);
    assert_eq!(future(&mut running, 8), future(&mut saved, 8));
    sender.send(|commands| commands.spawn(Label("sent".into()))).unwrap();
    advance(&mut running, 1);
    assert!(running.query::<&Label>().iter().any(|label| label.0 == "sent"));
}

#[test]
fn stale_ids_stay_dead_after_a_shrink_and_a_load() {
    let mut game = Game::default();
    let units = populate(&mut game, 200);
    game.clear();
    game.shrink_to_fit();
    let mut loaded: Game = Format::Json.reload(&game);
    assert_eq!(populate(&mut loaded, 200), populate(&mut game, 200));
    assert!(units.iter().all(|&unit| !loaded.contains(unit)));
}

#[test]
fn a_snapshot_is_a_save_that_can_be_a_field() {
    #[derive(Serialize, Deserialize)]
    struct Slot {
        title: String,
        state: Snapshot<Game>,
    }
    for format in FORMATS {
        let (game, mut other) = (played::<Game>(20, 5), Game::default());
        assert_eq!(format.write(&game.snapshot()), format.write(&game.save()));
        let slot: Slot = format.read(&format.write(&Slot { title: "noon".into(), state: game.snapshot() })).unwrap();
        other.restore(&slot.state);
        assert_eq!((slot.title.as_str(), other.diff(&game)), ("noon", None));
    }
}

#[test]
fn the_keys_of_a_json_save_may_come_in_any_order() {
    let (game, mut loaded) = (played::<Game>(20, 5), Game::default());
    loaded.load(serde_json::to_value(game.save()).unwrap()).unwrap();
    assert_eq!(loaded.diff(&game), None);
}

#[test]
fn an_entity_is_text_in_json_and_its_bits_in_postcard() {
    let entity = Entity::from_bits(12 << 32 | 3).unwrap();
    assert_eq!(Format::Json.write(&entity), b"\"12v3\"");
    assert_eq!(Format::Postcard.write(&entity), Format::Postcard.write(&entity.to_bits()));
    FORMATS.iter().for_each(|format| assert_eq!(format.read(&format.write(&entity)), Some(entity)));
    for text in ["\"0v0\"", "\"12\"", "\"1v4294967296\"", "\"v1\""] {
        assert_eq!(Format::Json.read::<Entity>(text.as_bytes()), None, "{text}");
    }
}

/// Neither `Clone` nor `Serialize`.
#[derive(Default)]
struct Texture(u32);

#[derive(Component, Serialize, Deserialize)]
struct Sprite {
    frame: u8,
    texture: Transient<Texture>,
}

fn count_sprite(mut hook: Hook<Gallery>, _: Entity, _: &Sprite) {
    hook.resource_mut::<Trace>().0 += 1;
}

#[system]
fn autoload(gallery: &mut Gallery) {
    let bytes = Format::Postcard.write(&gallery.save());
    gallery.clear();
    Format::Postcard.load(gallery, &bytes).unwrap();
}

#[system]
fn animate(#[write] sprite: &mut Sprite) {
    sprite.frame += 1;
}

schedule! { Reload { stage reload { autoload -> animate } } }
world! {
    struct Gallery {
        components: [#[on_add(count_sprite)] Sprite],
        resources: [Trace, Transient<Texture>],
        schedules: [Reload],
    }
}

#[test]
fn transient_state_is_left_out_and_no_hook_runs_and_nothing_needs_clone() {
    for format in FORMATS {
        let mut gallery = Gallery::default();
        let entity = gallery.spawn(Sprite { frame: 4, texture: Transient(Texture(9)) });
        gallery.resource_mut::<Transient<Texture>>().0.0 = 9;
        let loaded: Gallery = format.reload(&gallery);
        let sprite = loaded.get::<Sprite>(entity).unwrap();
        assert_eq!((sprite.frame, sprite.texture.0.0, loaded.resource::<Transient<Texture>>().0.0), (4, 0, 0));
        assert_eq!(loaded.resource::<Trace>().0, 1);
    }
}

#[test]
fn a_system_can_save_and_load_its_world() {
    let mut gallery = Gallery::default();
    let entity = gallery.spawn(Sprite { frame: 4, texture: Transient::default() });
    gallery.run::<Reload>();
    assert_eq!(gallery.get::<Sprite>(entity).unwrap().frame, 5);
}

/// The world that the fixtures hold. It has an entry in every list of the format.
pub fn fixture_world() -> Packed {
    let mut world = played::<Packed>(6, 7);
    let units: Vec<Entity> = world.query_filtered::<Entity, With<Burning>>().iter().collect();
    world.get_mut::<Body>(units[0]).unwrap().position.y = -2.5;
    world.take::<Burning>(units[1]).unwrap();
    world.group_mut::<(Body, Speed)>().sort_by_key(|entity, _| std::cmp::Reverse(entity));
    world
}

pub const FIXTURES: [(Format, &[u8]); 4] = [
    (Format::Postcard, include_bytes!("../../fixtures/format-1.postcard")),
    (Format::Json, include_bytes!("../../fixtures/format-1.json")),
    (Format::Postcard, include_bytes!("../../fixtures/format-2.postcard")),
    (Format::Json, include_bytes!("../../fixtures/format-2.json")),
];

#[test]
fn saves_of_every_format_still_open_and_go_on() {
    for (format, bytes) in FIXTURES {
        let (mut loaded, mut expected) = (Packed::default(), fixture_world());
        format.load(&mut loaded, bytes).unwrap();
        assert_eq!(loaded.diff(&expected), None);
        assert_eq!(future(&mut loaded, 9), future(&mut expected, 9));
    }
}

#[test]
fn the_keys_of_format_1_may_come_in_any_order() {
    let mut loaded = Packed::default();
    loaded.load(Format::Json.read::<serde_json::Value>(FIXTURES[1].1).unwrap()).unwrap();
    assert_eq!(loaded.diff(&fixture_world()), None);
}

#[test]
fn format_2_is_still_what_is_written() {
    for (format, bytes) in &FIXTURES[2..] {
        assert_eq!(format.write(&fixture_world().save()), *bytes);
    }
}

#[system]
fn is_day(_cache: Local<Transient<u8>>, mut asked: Local<u32>) -> bool {
    *asked += 1;
    *asked < 1000
}

schedule! {
    Step {
        stage arrive { recruit }
        stage act { travel if is_day, burn -> reap }
        stage look in order { sight if every::<3>, mourn if every::<{ 2 * 2 }> }
    }
}
world! { struct Revised { components: [Shield], include: [Units], resources: [Transient<Texture>], schedules: [Step] } }

#[test]
fn saves_of_every_format_open_in_a_revised_program() {
    let memory = |save: serde_json::Value| {
        let mut sections = save.as_object().unwrap().clone();
        sections
            .retain(|key, _| ["component:", "event:", "relation:", "local:rec"].iter().any(|it| key.starts_with(it)));
        (sections, save["local:every<3>"].clone())
    };
    for (format, bytes) in FIXTURES {
        let mut revised = Revised::default();
        format.load(&mut revised, bytes).unwrap();
        let save = serde_json::to_value(revised.save()).unwrap();
        assert_eq!([&save["local:every<{ 2 * 2 }>"], &save["local:is_day#2"]], [3, 0]);
        assert_eq!(memory(save), memory(serde_json::to_value(fixture_world().save()).unwrap()));
    }
}
