//! Two armies in lockstep: `cargo run --release --example rts`. The code is in `src`.

fn main() -> std::process::ExitCode {
    ecs_rts::cli::main()
}
