//! The `towers` example as a binary, which the tests start.

fn main() -> std::process::ExitCode {
    ecs_towers::main()
}
