use ecs_asteroids::physics::{Sphere, Vec3};
use ecs_asteroids::view::{Canvas, WIDTH, draw_spheres};

/// Points on the line from the camera to the centre.
const NEAR: Vec3 = [-191.0, 120.0, -330.0];
const FAR: Vec3 = [191.0, -120.0, 330.0];

fn picture(spheres: &[(Vec3, f32)]) -> Vec<u32> {
    let sphere = |&(position, radius)| Sphere { position, velocity: [0.0; 3], radius, mass: 1.0 };
    let mut canvas = Canvas::default();
    draw_spheres(&mut canvas, &spheres.iter().map(sphere).collect::<Vec<_>>());
    canvas.pixels().to_vec()
}

/// The places and colours of the pixels that a sphere changes.
fn covered(position: Vec3, radius: f32) -> Vec<(usize, u32)> {
    let empty = picture(&[]);
    picture(&[(position, radius)]).into_iter().enumerate().filter(|&(at, pixel)| pixel != empty[at]).collect()
}

#[test]
fn a_nearer_sphere_looks_larger() {
    let ratio = covered(NEAR, 60.0).len() as f32 / covered(FAR, 60.0).len() as f32;
    // Their depths are 1,600 and 2,400.
    assert!((2.1..2.4).contains(&ratio), "{ratio}");
}

#[test]
fn a_nearer_sphere_hides_a_farther_one() {
    assert!(!covered(FAR, 20.0).is_empty());
    assert!(picture(&[(NEAR, 20.0), (FAR, 20.0)]) == picture(&[(NEAR, 20.0)]));
}

#[test]
fn a_sphere_is_lit_from_the_upper_left() {
    let pixels = covered([0.0; 3], 60.0);
    let &(brightest, _) = pixels.iter().max_by_key(|(_, pixel)| pixel & 0xFF).unwrap();
    let mean = |part: fn(usize) -> usize| pixels.iter().map(|&(at, _)| part(at)).sum::<usize>() / pixels.len();
    assert!(brightest % WIDTH + 5 < mean(|at| at % WIDTH) && brightest / WIDTH + 5 < mean(|at| at / WIDTH));
}

#[test]
fn a_sphere_larger_than_the_picture_is_clipped() {
    assert_eq!(covered([0.0; 3], 1800.0).len(), picture(&[]).len());
}
