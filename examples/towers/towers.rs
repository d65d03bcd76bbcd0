//! A tower defence in the terminal: `cargo run --release --example towers`. The code is in `src`.

fn main() -> std::process::ExitCode {
    ecs_towers::main()
}
