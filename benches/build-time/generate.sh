#!/usr/bin/env bash
# Prints a program with SYSTEMS systems over COMPONENTS components, all in one stage of one schedule.
# Each system writes one component, reads another and filters by a third, so the planner has
# conflicts to settle all along the stage.
set -euo pipefail
systems=${1:?usage: generate.sh SYSTEMS COMPONENTS}
components=${2:?usage: generate.sh SYSTEMS COMPONENTS}
((components >= 3)) || { echo "generate.sh: a system needs 3 components" >&2; exit 2; }

echo 'use ecs::prelude::*;'
for ((c = 0; c < components; c++)); do
    echo "#[derive(Component)] struct C$c(f32);"
done
filters=(With Without Changed)
for ((s = 0; s < systems; s++)); do
    written=$((s % components))
    step=$((1 + s * 7 % (components - 2)))
    echo "#[system] #[filter(${filters[s % 3]}<C$(((written + step + 1) % components))>)]"
    echo "fn s$s(#[write] a: &mut C$written, #[read] b: &C$(((written + step) % components)), dt: Res<f32>) {"
    echo "    a.0 += b.0 * *dt + $s.0;"
    echo "}"
done
list() { for ((n = 0; n < $2; n++)); do printf '%s%d, ' "$1" "$n"; done; }
cat <<END
schedule! { Tick { stage update in order { $(list s "$systems")} } }
world! { struct Game { components: [$(list C "$components")], resources: [f32], schedules: [Tick] } }

fn main() {
    let mut game = Game::default();
    let entity = game.spawn((C0(0.0), C1(1.0), C2(2.0)));
    std::hint::black_box(&mut game).run::<Tick>();
    println!("{}", game.get::<C0>(entity).unwrap().0);
}
END
