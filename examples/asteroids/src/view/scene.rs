//! The cube and its spheres, in perspective.

use super::canvas::{Canvas, Colour, HEIGHT, WIDTH};
use crate::physics::{SIDE, Sphere, Vec3};

/// The camera's distance from the centre, which keeps the whole cube in front of it.
const DISTANCE: f32 = 2.0 * SIDE;
/// Pixels per unit at a depth of one.
const FOCAL_LENGTH: f32 = 770.0;
/// The sine and cosine of the camera's turn around the cube, and of its tilt downwards.
const TURN: (f32, f32) = (0.5, 0.866);
const TILT: (f32, f32) = (0.3, 0.954);
/// Towards the light: from the upper left, behind the camera.
const LIGHT: Vec3 = [-0.48, -0.6, 0.64];

const EDGE: Colour = [52.0, 62.0, 92.0];
const PALETTE: [Colour; 5] =
    [[240.0, 170.0, 95.0], [215.0, 205.0, 190.0], [110.0, 175.0, 245.0], [230.0, 115.0, 95.0], [130.0, 210.0, 190.0]];

/// A point's pixel, and its depth.
fn project([x, y, z]: Vec3) -> ([f32; 2], f32) {
    let (x, z) = (x * TURN.1 - z * TURN.0, x * TURN.0 + z * TURN.1);
    let (y, z) = (y * TILT.1 + z * TILT.0, z * TILT.1 - y * TILT.0);
    let depth = DISTANCE + z;
    let scale = FOCAL_LENGTH / depth;
    ([WIDTH as f32 * 0.5 + x * scale, HEIGHT as f32 * 0.44 - y * scale], depth)
}

/// Clears the canvas, and draws the cube and then the spheres from back to front.
pub fn draw_spheres(canvas: &mut Canvas, spheres: &[Sphere]) {
    canvas.clear();
    let corner = |bits: usize| project([1, 2, 4].map(|axis| if bits & axis == 0 { -SIDE } else { SIDE } / 2.0)).0;
    for bits in 0..8 {
        for axis in [1, 2, 4].into_iter().filter(|axis| bits & axis == 0) {
            canvas.line(corner(bits), corner(bits | axis), EDGE);
        }
    }
    let mut order: Vec<_> = spheres.iter().map(|sphere| project(sphere.position)).zip(0..).collect();
    order.sort_unstable_by(|((_, a), _), ((_, b), _)| b.total_cmp(a));
    for ((centre, depth), index) in order {
        let haze = (0.85 - 0.45 * (depth - DISTANCE) / SIDE).min(1.0);
        let colour = PALETTE[index % PALETTE.len()].map(|channel| channel * haze);
        draw_ball(canvas, centre, spheres[index].radius * FOCAL_LENGTH / depth, colour);
    }
}

/// A disc with a soft rim, shaded by the normal that a sphere has at each pixel.
fn draw_ball(canvas: &mut Canvas, centre: [f32; 2], radius: f32, colour: Colour) {
    let radius = radius.max(0.6);
    let span = |middle: f32| (middle - radius - 0.5) as usize..=(middle + radius + 0.5) as usize;
    for y in span(centre[1]) {
        for x in span(centre[0]) {
            let (dx, dy) = ((x as f32 + 0.5 - centre[0]) / radius, (y as f32 + 0.5 - centre[1]) / radius);
            let squared = dx * dx + dy * dy;
            let cover = (1.0 - squared.sqrt()) * radius + 0.5;
            if cover > 0.0 {
                let dz = (1.0 - squared).max(0.0).sqrt();
                let facing = (dx * LIGHT[0] + dy * LIGHT[1] + dz * LIGHT[2]).clamp(0.0, 1.0);
                let lit = colour.map(|channel| channel * (0.2 + 0.8 * facing) + 70.0 * facing.powi(16));
                canvas.blend(x, y, lit, cover.min(1.0));
            }
        }
    }
}
