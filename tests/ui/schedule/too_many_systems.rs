// error: a schedule can have at most 4,096 systems
use ecs::prelude::*;

#[system]
fn idle<const N: usize>() {}

macro_rules! doubled {
    ([] $($n:expr),*) => { schedule! { Tick { stage update { $(idle::<{ $n }>,)* idle::<4096> } } } };
    ([$bit:literal $($more:literal)*] $($n:expr),*) => { doubled!([$($more)*] $($n, $n + $bit),*); };
}
doubled!([1 2 4 8 16 32 64 128 256 512 1024 2048] 0);

world! { struct Game { schedules: [Tick] } }

fn main() {}
