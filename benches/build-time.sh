#!/usr/bin/env bash
# Measures build times, and prints them as a table.
#
#   benches/build-time.sh [check] [clean] [dispatch] [limit]     (default: the first three)
#
#   check      `cargo check` of 50 systems over 20 components, and of 500 over 200
#   clean      a clean debug build of a hello world, on ecs and on bevy_ecs with `std` only
#   dispatch   a release build of 50 systems with the wide copy of each loop (`std`), and without
#   limit      that 4,096 systems in a schedule pass `cargo check`, and that 4,097 are refused
#
# Only `clean` counts the dependencies. A figure is the least of RUNS runs (default 3).
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
sources=$root/benches/build-time
work=$root/target/build-time
runs=${RUNS:-3}
export CARGO_TARGET_DIR=$work/target CARGO_INCREMENTAL=0 RUSTC_WRAPPER='' LC_ALL=C

# project NAME DEPENDENCY: enters a new package whose main.rs is the standard input.
project() {
    mkdir -p "$work/$1/src"
    cd "$work/$1"
    cat > src/main.rs
    cat > Cargo.toml <<END
[package]
name = "$1"
edition = "2024"

[dependencies]
$2

[profile.release]
strip = true

[workspace]
END
    cp "$root/Cargo.lock" .
    cargo fetch --quiet
}

# ecs_with FEATURES: the dependency on this checkout.
ecs_with() { echo "ecs = { path = '$root/ecs', default-features = false, features = [$1] }"; }

# measure PREPARE COMMAND..: sets `wall` and `user` to the least seconds that the command took.
measure() {
    local prepare=$1 run TIMEFORMAT='%R %U'
    shift
    for ((run = 0; run < runs; run++)); do
        $prepare
        { time "$@" 2> "$work/log"; } 2>&1 || { cat "$work/log" >&2; exit 1; }
    done > "$work/times"
    wall=$(cut -d' ' -f1 "$work/times" | sort -n | head -1)
    user=$(cut -d' ' -f2 "$work/times" | sort -n | head -1)
}

edit() { touch src/main.rs; }
wipe() { rm -rf "$work/clean"; }
ratio() { awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2fx", a / b }'; }
row() { printf '| %-52s | %8s | %8s | %10s |\n' "$@"; }

check() {
    local first=()
    for size in "50 20" "500 200"; do
        read -r systems components <<< "$size"
        project "check-$systems" "$(ecs_with '"parallel"')" < <("$sources/generate.sh" "$systems" "$components")
        cargo check --quiet
        measure edit cargo check --quiet
        row "check, $systems systems over $components components" "$wall" "$user" ""
        first+=("$wall" "$user")
    done
    row "  large / small (target: at most 12x)" "$(ratio "$wall" "${first[0]}")" "$(ratio "$user" "${first[1]}")" ""
}

# hello NAME DEPENDENCY SOURCE TITLE
hello() {
    project "$1" "$2" < "$sources/$3"
    measure wipe cargo build --quiet --target-dir "$work/clean"
    [[ $("$work/clean/debug/$1") == 3 ]] || { echo "$1 gave a wrong answer" >&2; exit 1; }
    row "clean debug build, $4" "$wall" "$user" ""
}

clean() {
    hello hello-bevy 'bevy_ecs = { version = "0.20", default-features = false, features = ["std"] }' \
        hello_bevy.rs "bevy_ecs with std only"
    local bevy=("$wall" "$user")
    for feature in std parallel; do
        hello "hello-$feature" "$(ecs_with "\"$feature\"")" hello_ecs.rs "ecs with $feature"
        row "  bevy_ecs / ecs (target: at least 2x)" "$(ratio "${bevy[0]}" "$wall")" "$(ratio "${bevy[1]}" "$user")" ""
    done
}

dispatch() {
    local first=() bytes
    for variant in 'baseline ' 'wide "std"'; do
        read -r name features <<< "$variant"
        project "$name" "$(ecs_with "$features")" < <("$sources/generate.sh" 50 20)
        cargo build --quiet --release
        measure edit cargo build --quiet --release
        bytes=$(($(wc -c < "$CARGO_TARGET_DIR/release/$name")))
        row "release build of 50 systems, $name" "$wall" "$user" "$bytes"
        first+=("$wall" "$user" "$bytes")
    done
    row "  wide / baseline" "$(ratio "$wall" "${first[0]}")" "$(ratio "$user" "${first[1]}")" \
        "$(ratio "$bytes" "${first[2]}")"
}

# instances N: a program whose one stage has N instances of a system, which all conflict.
instances() {
    echo 'use ecs::prelude::*;'
    echo '#[system] fn add<const N: usize>(mut sum: ResMut<usize>) { *sum += N; }'
    echo "schedule! { Tick { stage update in order { $(printf 'add::<%d>, ' $(seq "$1"))} } }"
    echo 'world! { struct Game { resources: [usize], schedules: [Tick] } }'
    echo 'fn main() { Game::default().run::<Tick>(); }'
}

limit() {
    local runs=1
    project limit "$(ecs_with '"parallel"')" < <(instances 4097)
    if cargo check --quiet 2> "$work/log" || ! grep -q 'at most 4,096 systems' "$work/log"; then
        echo "4,097 systems were not refused as too many" >&2
        exit 1
    fi
    instances 4096 > src/main.rs
    measure edit cargo check --quiet
    row "check, 4,096 instances of one system" "$wall" "$user" ""
}

(($#)) || set -- check clean dispatch
for part; do
    [[ $part =~ ^(check|clean|dispatch|limit)$ ]] || { echo "usage: $0 [check] [clean] [dispatch] [limit]" >&2; exit 2; }
done
row Build "Wall, s" "User, s" Bytes
row --- --: --: --:
for part; do "$part"; done
