//! The gravity sum in 32 lanes, in safe and portable Rust. The ECS and the tuned arrays share it.
//!
//! A compiler may not reorder a sum of floats, so one running total stays scalar. A total per lane
//! makes the lanes independent, and gives the same bits at any vector width.

use crate::physics::{Law, Vec3, sub};

/// With only eight, the optimizer unrolls the loop over the lanes before it can vectorize it.
const LANES: usize = 32;

/// One sphere per lane, field by field.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Pack {
    x: [f32; LANES],
    y: [f32; LANES],
    z: [f32; LANES],
    mass: [f32; LANES],
}

/// Unused lanes are so far away that their distance cubed is infinite, and their force is zero.
const VACANT: Pack = Pack { x: [1e18; LANES], y: [0.0; LANES], z: [0.0; LANES], mass: [0.0; LANES] };

/// Every position and mass at the start of a frame.
#[derive(Default)]
pub(super) struct Attractors(Vec<Pack>);

impl Attractors {
    pub(super) fn refill(&mut self, spheres: impl Iterator<Item = (Vec3, f32)>) {
        self.0.clear();
        for (index, ([x, y, z], mass)) in spheres.enumerate() {
            let lane = index % LANES;
            if lane == 0 {
                self.0.push(VACANT);
            }
            let pack = &mut self.0[index / LANES];
            (pack.x[lane], pack.y[lane], pack.z[lane], pack.mass[lane]) = (x, y, z, mass);
        }
    }

    /// The sum of the forces on a sphere. It is inlined to get its caller's vector width.
    #[inline(always)]
    pub(super) fn force(&self, law: Law, position: Vec3, mass: f32) -> Vec3 {
        // One loop per law, so that neither has a branch in it.
        match law {
            Law::Original => self.sum(Law::Original, position, mass),
            Law::Newton => self.sum(Law::Newton, position, mass),
        }
    }

    #[inline(always)]
    fn sum(&self, law: Law, position: Vec3, mass: f32) -> Vec3 {
        let (mut x, mut y, mut z) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
        for pack in &self.0 {
            for lane in 0..LANES {
                let offset = sub([pack.x[lane], pack.y[lane], pack.z[lane]], position);
                let force = law.force(mass, pack.mass[lane], offset);
                x[lane] += force[0];
                y[lane] += force[1];
                z[lane] += force[2];
            }
        }
        [x.iter().sum(), y.iter().sum(), z.iter().sum()]
    }
}
