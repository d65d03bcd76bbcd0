# What the scripts in this folder share. Tools that are missing go to a cache outside the checkout.
# shellcheck shell=bash

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
cache=${ECS_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ecs-ci}
target=${CARGO_TARGET_DIR:-$PWD/target}

# A later compiler than the oldest that the crate supports, so that both get used.
later_version=1.96.0
later_rust=$cache/rust-$later_version

step() {
    printf '\n== %s\n' "$*"
    "$@"
}

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# need PROGRAM PACKAGE...: installs Debian's packages if the program is missing.
need() {
    command -v "$1" >/dev/null && return
    { apt-get update -qq && apt-get install -y -qq --no-install-recommends "${@:2}"; } ||
        fail "\`$1\` is missing, and apt-get could not install ${*:2}"
}

install_later_rust() {
    [[ -e $later_rust/installed ]] && return
    command -v micromamba >/dev/null || fail "micromamba is needed to install Rust $later_version"
    rm -rf "$later_rust"
    micromamba create --quiet --yes --prefix "$later_rust" -c conda-forge \
        {rust,rust-src,rust-std-wasm32-unknown-unknown}="$later_version"
    touch "$later_rust/installed"
}

# Whether the compiler in use has a target's standard library, or with `src` its source.
has_rust_part() {
    [[ -d $(rustc --print sysroot)/lib/rustlib/$1 ]]
}

# use_rust_with PART: keeps the compiler in use if it has that part, and otherwise switches to the later one.
# Either takes unstable flags from here on. That changes how macros are built, so the output has its own folder.
use_rust_with() {
    if ! has_rust_part "$1"; then
        install_later_rust
        PATH=$later_rust/bin:$PATH
    fi
    export RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=$target/ci CARGO_INCREMENTAL=0
    rustc --version
}

# run_tests ARGUMENT...: `cargo test`, which also fails if a filter leaves no test to run.
run_tests() {
    local output
    { output=$(cargo test --no-fail-fast "$@" | tee >(cat >&3)); } 3>&1
    grep -q '^test result: ok\. [1-9]' <<<"$output" || fail "no test was run"
}
