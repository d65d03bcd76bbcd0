//! The memory of each component, and the layout that would suit it better. The rules are those of `docs/layouts.md`.

use crate::protocol::{Reply, reply};
use crate::schema::Scene;
use ecs::__private::inspect::{Outline, SystemOutline};
use ecs::ComponentMemory;
use serde::Serialize;

/// With fewer entities, no layout makes a difference.
const MANY: usize = 256;
/// Below this share of a block's slots, a group beats a loop over blocks.
const THIN: f32 = 0.2;
/// Below this share, a split component is slower than a whole one.
const TOO_THIN_TO_SPLIT: f32 = 0.1;
/// Above this share, whole values are vectorized well enough.
const FULL: f32 = 0.9;
const LARGE_VALUE: usize = 64;
/// A loop is judged by about this many blocks.
const SAMPLES: usize = 1024;

/// A per-entity system with many matches.
struct Loop<'a> {
    system: &'a SystemOutline,
    /// The components that a match must have.
    columns: Vec<usize>,
    /// The share of matches in the blocks that have any.
    density: f32,
}

impl<'a> Loop<'a> {
    fn new(Scene { look, .. }: Scene<'_>, system: &'a SystemOutline) -> Option<Self> {
        let mut columns: Vec<_> = system.loops_over.iter().filter(|it| it.1).map(|it| it.0).collect();
        columns.sort_unstable();
        columns.dedup();
        let (stride, mut matches, mut blocks) = (look.blocks() / SAMPLES + 1, 0, 0);
        for block in (0..look.blocks()).step_by(stride).filter(|_| !columns.is_empty()) {
            let word = columns.iter().fold(u64::MAX, |word, &column| word & look.present(column, block));
            (matches, blocks) = (matches + word.count_ones() as usize, blocks + usize::from(word != 0));
        }
        (matches * stride >= MANY).then(|| Self { system, columns, density: matches as f32 / (64 * blocks) as f32 })
    }

    fn finding(&self) -> String {
        format!("`{}` matches {:.0}% of the slots in the blocks that it visits", self.system.name, self.density * 100.0)
    }
}

#[derive(Serialize)]
struct Hint {
    finding: String,
    advice: &'static str,
    code: String,
}

fn hint(scene: Scene<'_>, rows: &[ComponentMemory], loops: &[Loop<'_>], id: usize) -> Option<Hint> {
    let (it, row) = (&scene.schema.components[id], &rows[id]);
    let own = || loops.iter().filter(|it| it.columns.contains(&id));
    let is_free = |&id: &usize| rows.get(id).is_some_and(|row| row.layout == "blocks");
    let empty = || format!("{:.0}% of its slots are empty", (1.0 - row.occupancy) * 100.0);
    let hint = |finding, advice, code: &str| Some(Hint { finding, advice, code: code.into() });
    // A loop walks a group's rows only if it names nothing but the members.
    let scattered = own()
        .find(|it| it.density < THIN && it.system.loops_over.iter().all(|it| it.1) && it.columns.iter().all(is_free));
    let patchy = own().find(|it| (THIN..FULL).contains(&it.density));
    // Blocks with very few large values share their memory already.
    let is_mostly_empty = row.occupancy < THIN && row.bytes > 4 * row.len * it.size;
    match (row.layout, scattered, patchy) {
        ("split", ..) if row.len >= MANY && row.occupancy < TOO_THIN_TO_SPLIT => {
            hint(empty(), "Whole values are faster at that; remove", "#[component(split)]")
        }
        ("blocks", ..) if it.size >= LARGE_VALUE && is_mostly_empty && row.bytes >= 64 << 10 => {
            hint(empty(), "A group of one packs the values:", &format!("groups: [({},)]", it.name))
        }
        ("blocks", Some(found), _) => {
            let names: Vec<_> = found.columns.iter().map(|&id| scene.schema.components[id].name).collect();
            let comma = if names.len() == 1 { "," } else { "" };
            hint(found.finding(), "A group packs its matches:", &format!("groups: [({}{comma})]", names.join(", ")))
        }
        ("blocks", _, Some(found)) if it.codec.is_copy && (4..=LARGE_VALUE).contains(&it.size) => hint(
            found.finding(),
            "If the loop is arithmetic, a masked loop can take such blocks whole:",
            "#[component(split)]",
        ),
        _ if row.bytes >= 1 << 20 && row.bytes as f32 > 4.0 * (row.len * it.size.max(8)) as f32 / row.occupancy => {
            hint("Most of its memory holds no block in use".into(), "Give it back with", "world.shrink_to_fit()")
        }
        _ => None,
    }
}

pub fn report(scene: Scene<'_>, schedules: &[Outline]) -> Reply {
    #[derive(Serialize)]
    struct Component {
        name: &'static str,
        layout: &'static str,
        size: usize,
        entities: usize,
        bytes: usize,
        occupancy: f32,
        hint: Option<Hint>,
    }
    #[derive(Serialize)]
    struct Report {
        bytes: usize,
        components: Vec<Component>,
    }
    let memory = scene.look.memory();
    let loops: Vec<_> = schedules.iter().flat_map(|it| &it.systems).filter_map(|it| Loop::new(scene, it)).collect();
    let components =
        memory.components.iter().zip(&scene.schema.components).enumerate().map(|(id, (row, it))| Component {
            name: it.name,
            layout: row.layout,
            size: it.size,
            entities: row.len,
            bytes: row.bytes,
            occupancy: row.occupancy,
            hint: hint(scene, &memory.components, &loops, id),
        });
    reply(&Report { bytes: memory.bytes, components: components.collect() })
}
