//! The yardstick: the plain arrays, with the vector dispatch and the threads of the ECS written by hand.

use super::Simulation;
use super::arrays::{Arrays, drift};
use super::lanes::Attractors;
use crate::physics::{Problem, Sphere, Vec3};

/// The fewest spheres for which a thread is worth waking, to move them and to sum their forces.
const DRIFT_SHARE: usize = 32_768;
const ATTRACT_SHARE: usize = 128;

pub(super) struct TunedArrays {
    arrays: Arrays,
    attractors: Attractors,
}

impl TunedArrays {
    pub(super) fn new(problem: Problem) -> Self {
        Self { arrays: Arrays::new(problem), attractors: Attractors::default() }
    }
}

impl Simulation for TunedArrays {
    fn add(&mut self, spheres: &mut dyn Iterator<Item = Sphere>) {
        self.arrays.add(spheres);
    }

    fn step(&mut self) {
        let Arrays { problem, positions, velocities, masses, .. } = &mut self.arrays;
        if let Problem::Gravity(law) = *problem {
            self.attractors.refill(positions.iter().copied().zip(masses.iter().copied()));
            split(
                velocities,
                ATTRACT_SHARE,
                #[inline(always)]
                |start, velocities| {
                    for ((velocity, &position), &mass) in
                        velocities.iter_mut().zip(&positions[start..]).zip(&masses[start..])
                    {
                        *velocity = law.accelerate(*velocity, self.attractors.force(law, position, mass), mass);
                    }
                },
            );
        }
        split(
            positions,
            DRIFT_SHARE,
            #[inline(always)]
            |start, positions| drift(positions, &velocities[start..]),
        );
    }

    fn spheres(&self) -> Vec<Sphere> {
        self.arrays.spheres()
    }
}

/// Gives each thread an equal part of `values`, with the part's first index. The caller takes the first.
fn split(values: &mut [Vec3], least_share: usize, work: impl Fn(usize, &mut [Vec3]) + Sync) {
    let threads = (values.len() / least_share).min(rayon::current_num_threads());
    if threads < 2 {
        return widest(&work, 0, values);
    }
    let (share, work) = (values.len().div_ceil(threads), &work);
    let (first, rest) = values.split_at_mut(share);
    rayon::in_place_scope(|scope| {
        for (index, part) in rest.chunks_mut(share).enumerate() {
            scope.spawn(move |_| widest(work, (index + 1) * share, part));
        }
        widest(work, 0, first);
    });
}

/// Calls `work`, compiled for AVX2 if the processor has it.
#[allow(unsafe_code)]
fn widest(work: &impl Fn(usize, &mut [Vec3]), start: usize, part: &mut [Vec3]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn wide(work: &impl Fn(usize, &mut [Vec3]), start: usize, part: &mut [Vec3]) {
            (*work)(start, part);
        }
        // SAFETY: the processor has AVX2.
        return unsafe { wide(work, start, part) };
    }
    (*work)(start, part);
}
