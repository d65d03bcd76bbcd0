//! A file that the library and the binary both compile.

/// One declaration, and two systems.
#[ecs::system]
pub fn count(mut runs: ecs::ResMut<u32>) {
    *runs += 1;
}
