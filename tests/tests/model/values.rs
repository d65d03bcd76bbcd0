//! The components and relations under test, and names for them that a history can hold.

use ecs::prelude::*;
use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicIsize, Ordering};

/// Plain data that nothing logs, so it takes the fastest paths.
#[derive(Component, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct A(pub u32);

/// The same in a size whose blocks are thin only after shrinking, and not `Copy`, so that no copy passes it by.
#[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[repr(align(16))]
pub struct B(pub u64);

/// Compared, and kept below 3 so that writes often leave an equal value.
#[derive(Component, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[component(compare, versioned)]
pub struct C(pub u8);

/// Counts its drops, can have thin blocks, and has hooks or is inert in some worlds.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[repr(align(32))]
pub struct D(pub u32, #[serde(skip)] Token);

/// Over-aligned, and brings others with it.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(versioned, requires(A, D))]
#[repr(align(32))]
pub struct R(pub u32);

/// Zero-sized.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Z;

#[derive(Relation, Clone, Copy, Serialize, Deserialize)]
pub struct Likes(pub u32);

/// Cascades through a graph that may have diamonds and cycles.
#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(despawn_sources)]
pub struct Needs;

static TOKENS: AtomicIsize = AtomicIsize::new(0);

/// How many values of `D` exist.
pub fn tokens() -> isize {
    TOKENS.load(Ordering::Relaxed)
}

struct Token(());

impl Default for Token {
    fn default() -> Self {
        TOKENS.fetch_add(1, Ordering::Relaxed);
        Self(())
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        TOKENS.fetch_sub(1, Ordering::Relaxed);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    A,
    B,
    C,
    D,
    R,
    Z,
}

impl Kind {
    pub const ALL: [Self; 6] = [Self::A, Self::B, Self::C, Self::D, Self::R, Self::Z];

    /// What a component of this kind keeps of a number.
    pub fn narrow(self, number: u32) -> u32 {
        match self {
            Self::C => number % 3,
            Self::Z => 0,
            _ => number,
        }
    }
}

/// A component seen as a number.
pub trait Value: Component {
    fn new(number: u32) -> Self;
    fn number(&self) -> u32;
}

macro_rules! values {
    ($($T:ident: $new:expr, $number:expr;)*) => {$(
        impl Value for $T {
            fn new(number: u32) -> Self {
                $new(number)
            }

            fn number(&self) -> u32 {
                $number(self)
            }
        }
    )*};
}

values! {
    A: A, |a: &A| a.0;
    B: |n| B(u64::from(n)), |b: &B| b.0 as u32;
    C: |n| C((n % 3) as u8), |c: &C| u32::from(c.0);
    D: |n| D(n, Token::default()), |d: &D| d.0;
    R: R, |r: &R| r.0;
    Z: |_| Z, |_| 0;
}

/// Evaluates `$body` with `$T` as the component of a kind.
macro_rules! with_kind {
    ($kind:expr, $T:ident => $body:expr) => {
        with_kind!($kind, $T => $body, A B C D R Z)
    };
    ($kind:expr, $T:ident => $body:expr, $($name:ident)*) => {
        match $kind {$(
            $crate::values::Kind::$name => {
                type $T = $crate::values::$name;
                $body
            }
        )*}
    };
}
pub(crate) use with_kind;

/// The position of a bundle in [`SHAPES`].
pub type Shape = usize;

/// The bundles of `with_shape!`, in its order. Each kind comes first alone, at its own position.
pub const SHAPES: [&[Kind]; 10] = {
    use Kind::{A, B, C, D, R, Z};
    [&[A], &[B], &[C], &[D], &[R], &[Z], &[A, B], &[Z, B, A], &[C, A, B], &[A, B, C, D, R, Z]]
};

/// Evaluates `$body` with `$make` as a function from a number to the bundle of a shape.
macro_rules! with_shape {
    ($shape:expr, $make:ident => $body:expr) => {
        with_shape!($shape, $make => $body,
            0: A, 1: B, 2: C, 3: D, 4: R, 5: Z, 6: A B, 7: Z B A, 8: C A B, 9: A B C D R Z)
    };
    ($shape:expr, $make:ident => $body:expr, $($position:literal: $($T:ident)*),*) => {
        match $shape {
            $($position => {
                let $make = |number: u32| ($(<$crate::values::$T as $crate::values::Value>::new(number),)*);
                $body
            })*
            _ => unreachable!("a position in `SHAPES`"),
        }
    };
}
pub(crate) use with_shape;

/// The relations, in the order in which the worlds list them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Likes,
    ChildOf,
    Needs,
}

impl Link {
    pub const ALL: [Self; 3] = [Self::Likes, Self::ChildOf, Self::Needs];
}

/// A change that can be made directly or queued.
#[derive(Clone, Copy, Debug)]
pub enum Edit {
    /// Spawns `(B, D)` with a number that no other new entity has, by which its id is found.
    Spawn(u32),
    Despawn(Entity),
    Insert(Entity, Shape, u32),
    Remove(Entity, Kind),
    Relate(Link, Entity, Entity, u32),
    Unrelate(Link, Entity, Entity),
}

/// Makes an edit through a world or through `Commands`, which spell it alike.
macro_rules! make_edit {
    ($to:expr, $edit:expr, $spawned:expr) => {{
        use $crate::values::{B, D, Edit, Likes, Link, Needs, Value, with_kind, with_shape};
        match $edit {
            Edit::Spawn(number) => {
                $to.spawn((B::new(number), D::new(number)));
                $spawned
            }
            Edit::Despawn(entity) => $to.despawn(entity),
            Edit::Insert(entity, shape, number) => with_shape!(shape, make => $to.insert(entity, make(number))),
            Edit::Remove(entity, kind) => with_kind!(kind, T => $to.remove::<T>(entity)),
            Edit::Relate(Link::Likes, source, target, number) => $to.relate(source, target, Likes(number)),
            Edit::Relate(Link::ChildOf, source, target, _) => $to.relate(source, target, ChildOf),
            Edit::Relate(Link::Needs, source, target, _) => $to.relate(source, target, Needs),
            Edit::Unrelate(Link::Likes, source, target) => $to.unrelate::<Likes>(source, target),
            Edit::Unrelate(Link::ChildOf, source, target) => $to.unrelate::<ChildOf>(source, target),
            Edit::Unrelate(Link::Needs, source, target) => $to.unrelate::<Needs>(source, target),
        }
    }};
}
pub(crate) use make_edit;
