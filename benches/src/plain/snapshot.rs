//! Copying and hashing the component bytes.

use super::{Units, read_unit, unit};
use crate::harness::{Suite, TUNED};
use crate::workload::snapshot::*;
use std::hint::black_box;
use twox_hash::XxHash3_64;

fn units() -> Units {
    (0..UNITS).map(unit).collect()
}

fn copy(from: &Units, to: &mut Units) {
    to.0.clone_from(&from.0);
    to.1.clone_from(&from.1);
    to.2.clone_from(&from.2);
    to.3.clone_from(&from.3);
}

fn column_bytes((p, v, r, h): &Units) -> [Vec<u8>; 4] {
    [
        p.iter().flat_map(|p| [p.x, p.y, p.z]).flat_map(f32::to_le_bytes).collect(),
        v.iter().flat_map(|v| [v.x, v.y, v.z]).flat_map(f32::to_le_bytes).collect(),
        r.iter().flat_map(|r| [r.x, r.y, r.z]).flat_map(f32::to_le_bytes).collect(),
        h.iter().flat_map(|h| h.hp.to_le_bytes()).collect(),
    ]
}

fn checksum(units: &Units) -> u64 {
    (0..UNITS).map(|i| read_unit(units, i)).sum()
}

pub fn cases(suite: &mut Suite) {
    for name in [SNAPSHOT, RESTORE] {
        suite.case(name, "copy", TUNED).steady(
            || (units(), Units::default()),
            |(from, to)| copy(from, to),
            |(_, to)| checksum(to),
        );
    }
    suite.case(HASH, "xxh3", TUNED).steady(
        || (column_bytes(&units()), units()),
        |(columns, _)| columns.iter().for_each(|bytes| _ = black_box(XxHash3_64::oneshot(bytes))),
        |(_, units)| checksum(units),
    );
}
