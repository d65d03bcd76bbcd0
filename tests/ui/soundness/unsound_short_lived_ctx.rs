// error: does not live long enough
use ecs::prelude::*;

#[system]
fn keep(text: Ctx<&'static str>, mut kept: Local<&'static str>) {
    *kept = *text;
}

schedule! { Tick { stage only { keep } } }
world! { struct Game { schedules: [Tick] } }

fn main() {
    let text = String::from("short-lived");
    Game::default().run_with::<Tick>(&mut text.as_str());
}
