//! A file that the library and the binary both compile.

ecs::world! {
    /// One declaration, and two types.
    pub struct Game {}
}
