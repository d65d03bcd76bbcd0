//! Hand-written `Vec` code that knows its workload: what the hardware allows.

mod battle;
mod delta;
mod index;
mod iteration;
mod observers;
mod pairs;
mod particles;
mod played;
mod relations;
mod replication;
mod rollback;
mod schedule;
mod snapshot;
mod structure;

use crate::harness::Suite;
use crate::workload::components::components;

components!([]);

pub fn cases(suite: &mut Suite) {
    battle::cases(suite);
    played::cases(suite);
    delta::cases(suite);
    iteration::cases(suite);
    structure::cases(suite);
    schedule::cases(suite);
    particles::cases(suite);
    relations::cases(suite);
    replication::cases(suite);
    snapshot::cases(suite);
    rollback::cases(suite);
    index::cases(suite);
    pairs::cases(suite);
    observers::cases(suite);
}

type Columns = (Vec<Position>, Vec<Velocity>);
type Units = (Vec<Position>, Vec<Velocity>, Vec<Rotation>, Vec<Health>);

fn movers(n: usize) -> Columns {
    (0..n).map(mover).collect()
}

fn ids(n: usize) -> Vec<u32> {
    (0..n as u32).collect()
}

fn sum(positions: &[Position]) -> u64 {
    positions.iter().map(Position::bits).sum()
}

#[inline(always)]
fn read_unit((p, v, r, h): &Units, i: usize) -> u64 {
    unit_bits((&p[i], &v[i], &r[i], &h[i]))
}

/// Runs `code`, compiled for AVX2 where the processor has it.
#[inline(always)]
fn wide<R>(code: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(code: impl FnOnce() -> R) -> R {
            code()
        }
        // SAFETY: the processor has AVX2, as just detected.
        return unsafe { with_avx2(code) };
    }
    code()
}

/// The same with AVX-512.
#[inline(always)]
fn widest<R>(code: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512dq") {
        #[target_feature(enable = "avx512vl,avx512dq")]
        fn with_avx512<R>(code: impl FnOnce() -> R) -> R {
            code()
        }
        // SAFETY: the processor has these features, as just detected.
        return unsafe { with_avx512(code) };
    }
    wide(code)
}

/// The hand-tuned loop, with AVX2 where the processor has it.
fn advance_wide(positions: &mut [Position], velocities: &[Velocity], dt: f32) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn advance_by_eight(positions: &mut [Position], velocities: &[Velocity], dt: f32) {
            let (p_blocks, p_rest) = positions.as_chunks_mut::<8>();
            let (v_blocks, v_rest) = velocities.as_chunks::<8>();
            for (p, v) in p_blocks.iter_mut().zip(v_blocks) {
                let (mut block, v) = (*p, *v);
                (0..8).for_each(|i| block[i].advance(&v[i], dt));
                *p = block;
            }
            advance_by_four(p_rest, v_rest, dt);
        }
        // SAFETY: the processor has AVX2, as just detected.
        return unsafe { advance_by_eight(positions, velocities, dt) };
    }
    advance_by_four(positions, velocities, dt);
}
