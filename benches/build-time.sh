#!/usr/bin/env bash
# Measures build times, and prints them as a table.
#
#   benches/build-time.sh [check] [clean] [dispatch] [edit] [wasm] [limit]     (default: the first four)
#
#   check      `cargo check` of 50 systems over 20 components, and of 500 over 200
#   clean      a clean debug build of a hello world, on ecs and on bevy_ecs with `std` only
#   dispatch   a release build of 50 systems with the wide copy of each loop (`std`), and without
#   edit       an incremental debug build of a game with 60 components after each of three edits: without saves,
#              checksums and deltas, with them, and on bevy_ecs
#   wasm       what a component adds to a release build of that game for wasm32
#   limit      that 4,096 systems in a schedule pass `cargo check`, and that 4,097 are refused
#
# Only `clean` counts the dependencies. A figure is the least of RUNS runs (default 3).
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
sources=$root/benches/build-time
work=$root/target/build-time
runs=${RUNS:-3}
bevy_ecs='bevy_ecs = { version = "0.20", default-features = false, features = ["std"] }'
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
    least_of "$work/times"
}

least_of() {
    wall=$(cut -d' ' -f1 "$1" | sort -n | head -1)
    user=$(cut -d' ' -f2 "$1" | sort -n | head -1)
}

touch_main() { touch src/main.rs; }
wipe() { rm -rf "$work/clean"; }
ratio() { awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2fx", a / b }'; }
row() { printf '| %-52s | %8s | %8s | %10s |\n' "$@"; }

check() {
    local first=()
    for size in "50 20" "500 200"; do
        read -r systems components <<< "$size"
        project "check-$systems" "$(ecs_with '"parallel"')" < <("$sources/generate.sh" "$systems" "$components")
        cargo check --quiet
        measure touch_main cargo check --quiet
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
    hello hello-bevy "$bevy_ecs" hello_bevy.rs "bevy_ecs with std only"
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
        measure touch_main cargo build --quiet --release
        bytes=$(($(wc -c < "$CARGO_TARGET_DIR/release/$name")))
        row "release build of 50 systems, $name" "$wall" "$user" "$bytes"
        first+=("$wall" "$user" "$bytes")
    done
    row "  wide / baseline" "$(ratio "$wall" "${first[0]}")" "$(ratio "$user" "${first[1]}")" \
        "$(ratio "$bytes" "${first[2]}")"
}

# game VARIANT ECS_FEATURES COMPONENTS SYSTEMS: enters a package with that program of `game.sh`.
game() {
    local library
    library=$(ecs_with "$2")
    [[ $1 != bevy ]] || library=$bevy_ecs
    project "game-$1" "$library
serde = { version = '1', features = ['derive'] }
serde_json = '1'
postcard = { version = '1', default-features = false, features = ['alloc'] }" < <("$sources/game.sh" "$1" "$3" "$4")
}

add_component() { "$sources/game.sh" "$variant" $((60 + round)) 30 > src/main.rs; }
change_system() { sed -i.old -E "/fn s7\(/s/[0-9]+\.0;/$((100 + round)).0;/" src/main.rs; }
add_line() { sed -i.old -E "/fn s9\(/s/a\.x \+= /a.x += $round.0;\\"$'\n'"&/" src/main.rs; }

edit() {
    local -x CARGO_INCREMENTAL=1
    local variant
    for variant in plain all bevy; do
        game $variant '"parallel", "serde"' 60 30
        cargo build --quiet
    done
    rebuilds add_component "a new component" " (target: at most 1.5x)"
    rebuilds change_system "a changed system" ""
    rebuilds add_line "a longer system" ""
}

# rebuilds EDIT TITLE TARGET: the rows for one edit. The variants take turns, so that a busy spell slows all of them.
rebuilds() {
    local rounds=$runs runs=1 round variant least=()
    rm -f "$work"/times-*
    for ((round = 1; round <= rounds; round++)); do
        for variant in plain all bevy; do
            cd "$work/game-$variant"
            measure "$1" cargo build --quiet
            echo "$wall $user" >> "$work/times-$variant"
            [[ $("$CARGO_TARGET_DIR/debug/game-$variant") == 3 ]] || { echo "$variant gave a wrong answer" >&2; exit 1; }
        done
    done
    for variant in plain all bevy; do
        least_of "$work/times-$variant"
        least+=("$wall" "$user")
    done
    row "rebuild after $2, without saves" "${least[0]}" "${least[1]}" ""
    row "  with saves, checksums and deltas" "${least[2]}" "${least[3]}" ""
    row "  with those, on bevy_ecs" "${least[4]}" "${least[5]}" ""
    row "  with / without$3" "$(ratio "${least[2]}" "${least[0]}")" "$(ratio "${least[3]}" "${least[1]}")" ""
    row "  bevy_ecs / ecs" "$(ratio "${least[4]}" "${least[2]}")" "$(ratio "${least[5]}" "${least[3]}")" ""
}

wasm() (
    local triple=wasm32-unknown-unknown sizes
    # shellcheck source=.ci/tools.sh
    source "$root/.ci/tools.sh"
    use_rust_with $triple >&2
    for variant in 'plain without saves' 'all with saves, checksums and deltas'; do
        read -r name title <<< "$variant"
        sizes=()
        for components in 10 60; do
            game "$name" '"std", "serde"' $components 5
            cargo build --quiet --release --target $triple
            sizes+=($(($(wc -c < "$CARGO_TARGET_DIR/$triple/release/game-$name.wasm"))))
        done
        row "wasm, 60 components $title" "" "" "${sizes[1]}"
        row "  each after the 10th (target: at most 15,000)" "" "" $(((sizes[1] - sizes[0]) / 50))
    done
)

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
    measure touch_main cargo check --quiet
    row "check, 4,096 instances of one system" "$wall" "$user" ""
}

(($#)) || set -- check clean dispatch edit
for part; do
    [[ $part =~ ^(check|clean|dispatch|edit|wasm|limit)$ ]] ||
        { echo "usage: $0 [check] [clean] [dispatch] [edit] [wasm] [limit]" >&2; exit 2; }
done
row Build "Wall, s" "User, s" Bytes
row --- --: --: --:
for part; do "$part"; done
