#!/usr/bin/env bash
# Prints a game with COMPONENTS small components, and SYSTEMS systems that use two of them each.
#
#   plain   on ecs; its components derive serde's traits, but nothing calls them
#   all     the same, with saves and loads in JSON and postcard, checksums and deltas
#   bevy    on bevy_ecs, with those written by hand in `game_bevy.rs`
set -euo pipefail
usage='usage: game.sh plain|all|bevy COMPONENTS SYSTEMS'
variant=${1:?$usage}
components=${2:?$usage}
systems=${3:?$usage}
[[ $variant =~ ^(plain|all|bevy)$ ]] || { echo "$usage" >&2; exit 2; }
((systems >= 1 && components >= 2 * systems)) || { echo "game.sh: it takes a system, and 2 components for each" >&2; exit 2; }
list() { for ((n = 0; n < $2; n++)); do printf '%s%d, ' "$1" "$n"; done; }

if [[ $variant == bevy ]]; then cat "$(dirname "$0")/game_bevy.rs"; else echo 'use ecs::prelude::*;'; fi
# A field is named after its component, so that the optimizer cannot merge the code that reads two of them.
others=('f32' 'u32, on: bool' 'f32, z: f32' 'u8' 'Option<u32>')
for ((c = 0; c < components; c++)); do
    echo '#[derive(Component, Clone, Default, serde::Serialize, serde::Deserialize)]'
    echo "struct C$c { x: f32, y$c: ${others[c % 5]} }"
done
for ((s = 0; s < systems; s++)); do
    a=C$((2 * s)) b=C$((2 * s + 1))
    if [[ $variant == bevy ]]; then
        echo "fn s$s(mut all: Query<(&mut $a, &$b)>) { for (mut a, b) in &mut all { a.x += b.x + $s.0; } }"
    else
        echo "#[system] fn s$s(#[write] a: &mut $a, #[read] b: &$b) { a.x += b.x + $s.0; }"
    fi
done

if [[ $variant == bevy ]]; then
    echo "const TYPES: &[Type] = &[$(for ((c = 0; c < components; c++)); do printf 'Type::of::<C%d>("C%d"), ' $c $c; done)];"
    echo "fn add_systems(tick: &mut Schedule) { $(for ((s = 0; s < systems; s++)); do printf 'tick.add_systems(s%d); ' $s; done)}"
    exit
fi
cat <<END
schedule! { Tick { stage update { $(list s "$systems")} } }
world! { struct Game { components: [$(list C "$components")], schedules: [Tick] } }

fn main() {
    let mut game = Game::default();
    let entity = game.spawn((C0::default(), C1 { x: 3.0, ..C1::default() }));
    std::hint::black_box(&mut game).run::<Tick>();
END
[[ $variant == plain ]] || cat <<'END'
    let bytes = postcard::to_allocvec(&game.save()).unwrap();
    game.load(&mut postcard::Deserializer::from_bytes(&bytes)).unwrap();
    let (text, checksum) = (serde_json::to_string(&game.save()).unwrap(), game.checksum());
    game.load(&mut serde_json::Deserializer::from_str(&text)).unwrap();
    assert_eq!(game.checksum(), checksum);
    let bytes = postcard::to_allocvec(&game.delta(&mut ecs::DeltaReader::default())).unwrap();
    let mut game = Game::default();
    game.apply_delta(&postcard::from_bytes(&bytes).unwrap()).unwrap();
END
cat <<'END'
    println!("{}", game.get::<C0>(entity).unwrap().x);
}
END
