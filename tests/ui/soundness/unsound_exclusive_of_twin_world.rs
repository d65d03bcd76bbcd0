// error: a system takes the world `words::Arena`, but runs in `numbers::Arena`
macro_rules! arena {
    ($module:ident, $value:ty, [$($schedule:path)?]) => {
        mod $module {
            ecs::world! { pub struct Arena { resources: [$value], schedules: [$($schedule)?] } }
        }
    };
}
arena!(words, String, []);
arena!(numbers, u64, [crate::Tick]);

#[ecs::system]
fn rename(_: &mut words::Arena) {}

ecs::schedule! { Tick { stage update { rename } } }

fn main() {}
