//! Zero-sized, over-aligned and SIMD components.

use crate::heap;
use ecs::prelude::*;
use ecs::{Rollback, Runs};
use glam::{Mat4, Quat, Vec3, Vec3A};
use std::cell::Cell;

#[derive(Component, Clone)]
struct Byte(u8);
#[derive(Component, Clone)]
#[repr(align(256))]
struct Aligned(u8);
#[derive(Component, Clone)]
#[repr(align(128))]
struct AlignedTag;
#[derive(Component, Clone)]
struct CountedTag;
#[derive(Component, Clone)]
struct Pose(Vec3A, Quat);
#[derive(Component, Clone)]
struct Matrix(Mat4);

thread_local! {
    static TAG_DROPS: Cell<usize> = const { Cell::new(0) };
}

impl Drop for CountedTag {
    fn drop(&mut self) {
        TAG_DROPS.set(TAG_DROPS.get() + 1);
    }
}

#[system]
fn compose(#[read] pose: &Pose, #[write] matrix: &mut Matrix) {
    matrix.0 = Mat4::from_rotation_translation(pose.1, pose.0.into());
}

schedule! { Tick { stage update { compose } } }
module! { trait Parts { components: [Byte, Aligned, AlignedTag, CountedTag, Pose, Matrix] } }

fn is_aligned<T>(value: &T) -> bool {
    std::hint::black_box(std::ptr::from_ref(value)).is_aligned()
}

fn values_are_aligned_and_nothing_allocates_zero_bytes<W: Parts + Rollback + Default>() {
    let mut world = W::default();
    world.reserve::<(Aligned, AlignedTag, CountedTag)>(0);
    world.reserve::<(AlignedTag, CountedTag)>(10);
    let entities = world.spawn_batch((0..70).map(|n| (Byte(n), Aligned(n), AlignedTag, CountedTag)));
    world.remove::<CountedTag>(entities[3]).unwrap();
    world.despawn(entities[4]).unwrap();
    world.shrink_to_fit();
    world.restore(&world.snapshot());
    let query = world.query::<(Entity, &Byte, &Aligned, &AlignedTag)>();
    assert_eq!(query.count(), 69);
    for (entity, byte, aligned, tag) in &query {
        assert!(is_aligned(aligned) && is_aligned(tag));
        assert_eq!([u32::from(byte.0), u32::from(aligned.0)], [entity.index(); 2]);
    }
    world.clear();
    world.shrink_to_fit();
    assert_eq!(heap::account().empty_requests, 0);
}

fn zero_sized_values_are_dropped_once<W: Parts + Default>() {
    let (mut world, before) = (W::default(), TAG_DROPS.get());
    let entities = world.spawn_batch((0..70).map(|n| (Byte(n), Aligned(n), AlignedTag, CountedTag)));
    world.remove::<AlignedTag>(entities[0]).unwrap();
    world.remove::<CountedTag>(entities[1]).unwrap();
    world.despawn(entities[2]).unwrap();
    world.insert(entities[3], CountedTag).unwrap();
    assert_eq!(TAG_DROPS.get() - before, 3);
    assert_eq!(world.query::<&CountedTag>().chunks().map(<[_]>::len).sum::<usize>(), 68);
    drop(world);
    assert_eq!(TAG_DROPS.get() - before, 71);
}

fn glam_types_work_in_systems_and_queries<W: Parts + Runs<Tick> + Default>() {
    let mut world = W::default();
    let half_turn = Quat::from_xyzw(0.0, 0.0, 1.0, 0.0);
    world.spawn_batch((0..70).map(|n| (Byte(n), Pose(Vec3A::splat(f32::from(n)), half_turn), Matrix(Mat4::ZERO))));
    world.query_mut::<&mut Pose>().chunks_mut().flatten().for_each(|pose| pose.0 += Vec3A::Y);
    world.run::<Tick>();
    let query = world.query::<(&Byte, &Matrix)>();
    assert_eq!(query.count(), 70);
    for (byte, matrix) in &query {
        assert!(is_aligned(matrix));
        assert_eq!(matrix.0.transform_point3(Vec3::X), Vec3::splat(f32::from(byte.0)) + Vec3::Y - Vec3::X);
    }
}

mod among_others {
    use super::*;

    in_each_layout!(
        Parts,
        (Byte, AlignedTag, Aligned, CountedTag),
        schedules: [],
        values_are_aligned_and_nothing_allocates_zero_bytes,
        zero_sized_values_are_dropped_once,
    );
}

mod tags_alone {
    use super::*;

    in_each_layout!(
        Parts,
        (CountedTag, AlignedTag),
        schedules: [],
        values_are_aligned_and_nothing_allocates_zero_bytes,
        zero_sized_values_are_dropped_once,
    );
}

in_each_layout!(Parts, (Byte, Pose, Matrix), schedules: [Tick], glam_types_work_in_systems_and_queries);
