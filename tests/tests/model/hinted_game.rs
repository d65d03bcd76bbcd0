//! One game in three worlds: without hints, with `split`, and with `split` and `#[fused]`.

use ecs::prelude::*;
use std::cell::Cell;

/// What a history can do to each of them.
pub trait Game: World + Default + Clone + ecs::Rollback + ecs::Persist + ecs::Checksum + ecs::Replicate {
    fn add(&mut self, numbers: std::ops::Range<u32>, in_batch: bool) -> Vec<Entity>;
    /// Makes one of eleven edits, and says what came of it.
    fn edit(&mut self, kind: u8, entity: Entity, number: u32) -> String;
    fn sweep(&mut self, listed: &[Entity]);
    /// Runs the schedule. A body panics at the unit with the serial `fatal`.
    fn tick(&mut self, fatal: Option<u32>) -> bool;
    /// Everything that the public calls show.
    fn observe(&mut self) -> Vec<u64>;
}

thread_local! {
    /// The serials for which `census` was called on this thread, summed: an effect outside the world.
    pub static CALLS: Cell<u64> = const { Cell::new(0) };
}

macro_rules! game {
    ($module:ident, [$($split:tt)*], [$($fused:tt)*]) => {
        pub mod $module {
            use ecs::{Copied, prelude::*};
            use serde::{Deserialize, Serialize};

            #[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
            $($split)*
            struct Place { x: f32, y: f32, z: f32 }

            /// With padding, a nested array and fields of three sizes.
            #[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
            #[component(compare, versioned, requires(Place))]
            $($split)*
            struct Stats { level: u8, #[component(track)] score: u64, marks: [u16; 3] }

            /// With more numbers than there are pieces.
            #[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
            $($split)*
            #[repr(align(32))]
            struct Bulk<T>([T; 12], [T; 12]);

            #[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
            struct Serial(u32);

            #[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
            $($split)*
            struct Tag;

            #[derive(Component, Clone, Copy, Serialize, Deserialize)]
            struct Friend(Entity);

            #[derive(Relation, Clone, Serialize, Deserialize)]
            struct Follows;

            #[derive(Clone, Default, Serialize, Deserialize)]
            struct Fatal(Option<u32>);

            /// A hash of all that was noted, in which the order shows.
            #[derive(Clone, Default, Serialize, Deserialize)]
            struct Log(u64);

            #[derive(Clone, Serialize, Deserialize)]
            struct Note(Entity, u32);

            impl Log {
                fn note(&mut self, entity: Entity, number: u64) {
                    self.0 = (self.0 ^ entity.to_bits() ^ number).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(23);
                }
            }

            fn place(number: u32) -> Place {
                Place { x: number as f32, y: (number % 7) as f32, z: -1.5 }
            }

            fn stats(number: u32) -> Stats {
                Stats { level: number as u8, score: u64::from(number % 3) << 33, marks: [1, number as u16, 3] }
            }

            fn hooked(mut hook: Hook<Game>, entity: Entity, stats: &Stats) {
                let x = hook.copied::<Place>(entity).map_or(0, |place| place.x.to_bits());
                hook.resource_mut::<Log>().note(entity, stats.score + u64::from(x));
            }

            fn replaced(mut hook: Hook<Game>, entity: Entity, old: &Stats, new: &Stats) {
                hook.resource_mut::<Log>().note(entity, u64::from(old.marks[1]) << 16 | u64::from(new.marks[1]));
            }

            /// It panics between two writes.
            #[system]
            #[filter(With<Tag>)]
            fn drift(#[write] place: &mut Place, #[read] serial: &Serial, fatal: Res<Fatal>) {
                place.x += 0.25;
                if fatal.0 == Some(serial.0) {
                    std::panic::resume_unwind(Box::new(()));
                }
                place.y += if fatal.is_changed() { 2.0 } else { place.z };
            }

            #[system]
            #[filter(Without<Tag>)]
            fn climb(#[write] mut place: Mut<Place>, #[read] serial: &Serial) {
                if serial.0.is_multiple_of(3) {
                    place.z = (place.x * place.x + 1.0).sqrt();
                }
            }

            #[system(parallel)]
            fn train(#[write] mut stats: Mut<Stats>, #[read] place: &Place, #[write] bulk: Option<&mut Bulk<u32>>) {
                stats.marks[2] ^= place.y.to_bits().to_be_bytes()[0] as u16 & 1;
                if let Some(bulk) = bulk {
                    bulk.1[11] = bulk.0[3].wrapping_add(bulk.1[11]);
                    stats.score += u64::from(bulk.1[11] % 2);
                }
            }

            #[system]
            fn breed(entity: Entity, #[read] serial: &Serial, #[read] at: &Place, mut commands: Commands<Game>, mut notes: EventWriter<Note>) {
                match serial.0.wrapping_add(at.x.to_bits() >> 12) % 211 {
                    0 => commands.despawn(entity),
                    1 => commands.spawn((place(serial.0), Serial(serial.0 + 1), Tag)),
                    2 => commands.insert(entity, stats(serial.0)),
                    3 => notes.send(Note(entity, 1)),
                    _ => {}
                }
            }

            #[system]
            #[filter(Changed<Serial>)]
            fn greet(entity: Entity, #[write] place: &mut Place, mut notes: EventWriter<Note>) {
                place.y += 1.0;
                notes.send(Note(entity, 2));
            }

            /// It reads what the systems before and after it write, in other tiles.
            #[system]
            fn visit(#[read] friend: &Friend, #[write] serial: &mut Serial, places: Query<Copied<Place>>) {
                serial.0 ^= places.get(friend.0).map_or(0, |place| place.y.to_bits() >> 24);
            }

            #[system]
            fn sink(#[write] place: &mut Place) {
                place.y = place.y * 0.5 - 1.0;
            }

            #[system]
            fn promote(#[write] stats: &mut Stats) {
                stats.level = stats.level.wrapping_add(1);
            }

            #[system]
            fn enlist<const N: u32>(entity: Entity, #[read] serial: &Serial, mut seen: Local<u32>, mut spawner: Spawner<Game>) {
                *seen += 1;
                if (*seen + serial.0).is_multiple_of(N) {
                    spawner.spawn((Serial(N), Friend(entity)));
                }
            }

            #[system]
            #[filter(Changed<Place>)]
            fn moved(entity: Entity, #[read] place: &Place, mut log: ResMut<Log>) {
                log.note(entity, place.y.to_bits().into());
            }

            #[system]
            #[filter(Changed<field!(Stats.score)>)]
            fn scored(entity: Entity, #[read] stats: &Stats, mut log: ResMut<Log>) {
                log.note(entity, stats.score);
            }

            #[system]
            fn follow(#[edge] _: &Follows, #[write] stats: &mut Stats, #[target] leader: &Place) {
                stats.marks[0] = stats.marks[0].rotate_left(1) ^ leader.x as u16;
            }

            #[system]
            fn record(mut notes: EventReader<Note>, mut gone: Removed<Stats>, mut log: ResMut<Log>) {
                notes.read().for_each(|note| log.note(note.0, note.1.into()));
                gone.read().for_each(|(entity, last)| log.note(entity, last.map_or(0, |it| it.score)));
            }

            /// The one effect outside the world.
            #[system]
            #[filter(With<Tag>)]
            fn census(#[write] place: &mut Place, #[read] serial: &Serial) {
                place.z += 1.0;
                super::CALLS.set(super::CALLS.get() + u64::from(serial.0));
            }

            schedule! {
                set Motion { climb -> train }

                Tick {
                    // What follows a panic is not the same in a fused run, so the system that panics has a stage to itself.
                    $($fused)* stage first { drift }
                    $($fused)* stage update in order {
                        Motion, breed, greet, visit, sink, (promote, enlist::<997>, enlist::<1009>) if every::<2>, moved, scored, follow, record
                    }
                    stage last { census }
                }
            }

            world! {
                #[derive(Clone)]
                pub struct Game {
                    components: [Place, #[on_add(hooked)] #[on_replace(replaced)] #[on_remove(hooked)] Stats, Bulk<u32>, Serial, Tag, Friend],
                    resources: [Fatal, Log],
                    events: [Note],
                    relations: [Follows],
                    schedules: [Tick],
                }
            }

            impl super::Game for Game {
                fn add(&mut self, numbers: std::ops::Range<u32>, in_batch: bool) -> Vec<Entity> {
                    let bundles = numbers.map(|number| (place(number), Serial(number)));
                    if in_batch { self.spawn_batch(bundles) } else { bundles.map(|it| self.spawn(it)).collect() }
                }

                fn edit(&mut self, kind: u8, entity: Entity, number: u32) -> String {
                    let other = self.query::<Entity>().within(number % 9000..).iter().next().unwrap_or(entity);
                    let outcome = match kind {
                        0 | 1 => self.insert(entity, Tag),
                        2 => self.remove::<Tag>(entity),
                        3 => self.insert(entity, stats(number)),
                        4 => self.insert_batch([(entity, (Bulk([number; 12], [7; 12]), place(number)))]),
                        5 => self.set(entity, place(number)),
                        6 => self.despawn(entity),
                        7 => self.insert(entity, Friend(other)),
                        8 => self.relate(entity, other, Follows),
                        9 => return format!("{:?}", self.take::<Stats>(entity)),
                        _ => return format!("{:?}", (self.copied::<Bulk<u32>>(entity), self.take::<Place>(entity))),
                    };
                    format!("{outcome:?}")
                }

                fn sweep(&mut self, listed: &[Entity]) {
                    self.query_mut::<(&mut Place, Option<&Stats>)>().for_each(|(place, stats)| place.x += f32::from(stats.map_or(1, |it| it.level)));
                    self.query_mut::<(&mut Bulk<u32>, Copied<Place>)>().par_for_each(|(bulk, place)| bulk.0[3] ^= place.x as u32);
                    self.query_mut::<Mut<Stats>>().for_each_many(listed.iter().copied(), |mut stats| stats.score += 1);
                }

                fn tick(&mut self, fatal: Option<u32>) -> bool {
                    if self.resource::<Fatal>().0 != fatal {
                        self.resource_mut::<Fatal>().0 = fatal;
                    }
                    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.run::<Tick>())).is_ok()
                }

                fn observe(&mut self) -> Vec<u64> {
                    let mut seen = vec![self.resource::<Log>().0, self.len() as u64, super::CALLS.take()];
                    let query = self.query::<(Entity, Copied<Place>, Option<Copied<Stats>>)>();
                    for (entity, place, stats) in &query {
                        seen.extend([entity.to_bits(), u64::from(place.x.to_bits()) << 32 | u64::from(place.z.to_bits())]);
                        seen.extend(stats.into_iter().flat_map(|it| [it.score, self.version::<Stats>(entity).unwrap()]));
                    }
                    seen
                }
            }

            pub fn plan() -> String {
                Game::default().plan::<Tick>().to_string()
            }
        }
    };
}

game!(plain, [], []);
game!(split, [#[component(split)]], []);
game!(fused, [#[component(split)]], [#[fused]]);
