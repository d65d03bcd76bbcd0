// error: is unsafe and requires unsafe
// The full message names a feature of this processor, so it has no snapshot.
use ecs::prelude::*;

#[derive(Component)]
struct Mass(f32);

#[system(parallel)]
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "sve"))]
fn grow(#[write] mass: &mut Mass) {
    mass.0 += 1.0;
}

fn main() {}
