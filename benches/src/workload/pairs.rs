//! Every pair of entities, with both written. All cases are `steady`.

/// Setup: [`BODIES`] of `mover(i)`. Op: [`attract`] for each pair, the earlier entity first. Checksum: the sum of
/// [`bits`] of all velocities.
pub const GRAVITY: &str = "pairs_1k_gravity";
/// The same with [`collide`], which seldom writes.
pub const COLLISIONS: &str = "pairs_1k_collisions";

/// The population.
pub const BODIES: usize = 1000;

/// The three coordinates of a position or a velocity.
pub type Vector = [f32; 3];

#[inline(always)]
fn offset(from: Vector, to: Vector) -> (Vector, f32) {
    let [x, y, z] = [to[0] - from[0], to[1] - from[1], to[2] - from[2]];
    ([x, y, z], x * x + y * y + z * z)
}

/// What gravity adds to the velocity of a body at `from`, and takes from that of one at `to`.
#[inline(always)]
pub fn attract(from: Vector, to: Vector) -> Option<Vector> {
    let ([x, y, z], squared) = offset(from, to);
    let strength = 0.01 / (squared + 1.0);
    Some([x * strength, y * strength, z * strength])
}

/// The same for the push between two bodies, if they touch.
#[inline(always)]
pub fn collide(from: Vector, to: Vector) -> Option<Vector> {
    let ([x, y, z], squared) = offset(from, to);
    (squared < 9.0).then_some([x * -0.01, y * -0.01, z * -0.01])
}

/// A velocity's share of the checksum.
pub fn bits(velocity: Vector) -> u64 {
    velocity.iter().map(|part| u64::from(part.to_bits())).sum()
}

/// Applies `$force` to two items of a position and a velocity.
macro_rules! interact {
    ($force:ident, $a:ident, $b:ident) => {
        if let Some([x, y, z]) = $force([$a.0.x, $a.0.y, $a.0.z], [$b.0.x, $b.0.y, $b.0.z]) {
            let (first, second) = (&mut *$a.1, &mut *$b.1);
            (first.x, first.y, first.z) = (first.x + x, first.y + y, first.z + z);
            (second.x, second.y, second.z) = (second.x - x, second.y - y, second.z - z);
        }
    };
}
pub(crate) use interact;
