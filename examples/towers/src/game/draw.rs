//! The screens. `Draw` is a view, so it cannot change the game, and a script plays the same without it.

use ecs::prelude::*;
use ecs::{Present, Single};
use ecs_collisions::Position;

use super::creeps::{Chilled, Creep, Keep, Siege, WAVES, Wave};
use super::field::{Cell, HEIGHT, WIDTH};
use super::towers::{Bolt, Cursor, Gold, Tower};
use super::{Paused, Phase, TICKS_PER_SECOND};
use crate::canvas::{Canvas, Ink};

schedule! {
    pub Draw {
        stage title if !in_state(Phase::Playing) { title }
        stage level if in_state(Phase::Playing) {
            ground -> bolts -> towers -> keep -> creeps -> cursor -> status -> help
        }
    }
}

/// A cell is two characters wide, which leaves room between cells for the cursor.
fn column(cell: Cell) -> usize {
    2 * usize::from(cell.0) + 1
}

fn row(cell: Cell) -> usize {
    usize::from(cell.1) + 2
}

fn put(canvas: &mut Canvas, position: Position, sign: &str, ink: Ink) {
    if let Some(cell) = Cell::at(position) {
        canvas.write(column(cell), row(cell), sign, ink);
    }
}

#[system]
fn title(phase: Res<Phase>, siege: Res<Siege>, mut canvas: Ctx<Canvas>) {
    let (headline, ink) = match *phase {
        Phase::Won => ("You have won! The keep stands.".into(), Ink::Green),
        Phase::Lost => (format!("Game over. The keep fell in wave {}.", siege.wave), Ink::Red),
        Phase::Menu | Phase::Playing => (format!("Hold the keep against {WAVES} waves."), Ink::Reset),
    };
    canvas.write(8, 2, "T O W E R S", Ink::Yellow);
    canvas.write(8, 4, &headline, ink);
    for (row, choice) in (7..).zip(["enter  new game", "r      resume the saved game", "q      quit"]) {
        canvas.write(8, row, choice, Ink::Reset);
    }
}

#[system]
fn ground(mut canvas: Ctx<Canvas>) {
    for cell in (0..HEIGHT).flat_map(|row| (0..WIDTH).map(move |column| Cell(column, row))) {
        let (sign, ink) = if cell.is_road() { (":", Ink::DarkYellow) } else { (".", Ink::DarkGreen) };
        put(&mut canvas, cell.centre(), sign, ink);
    }
}

#[system]
#[filter(With<Bolt>)]
fn bolts(#[read] position: &Position, mut canvas: Ctx<Canvas>) {
    put(&mut canvas, *position, "*", Ink::Yellow);
}

#[system]
fn towers(#[read] tower: &Tower, #[read] position: &Position, mut canvas: Ctx<Canvas>) {
    match tower {
        Tower::Gun => put(&mut canvas, *position, "G", Ink::Reset),
        Tower::Frost => put(&mut canvas, *position, "F", Ink::Cyan),
    }
}

#[system]
fn keep(position: Single<&Position, With<Keep>>, mut canvas: Ctx<Canvas>) {
    put(&mut canvas, **position, "K", Ink::Magenta);
}

/// A creep is shown as its health, or as `@` if that has two digits.
#[system]
fn creeps(#[read] creep: &Creep, #[read] at: &Position, #[read] chilled: Present<Chilled>, mut canvas: Ctx<Canvas>) {
    let sign = char::from_digit(creep.health, 10).unwrap_or('@').to_string();
    put(&mut canvas, *at, &sign, if chilled { Ink::Cyan } else { Ink::Red });
}

#[system]
#[filter(With<Cursor>)]
fn cursor(#[read] cell: &Cell, mut canvas: Ctx<Canvas>) {
    canvas.write(column(*cell) - 1, row(*cell), "[", Ink::Reset);
    canvas.write(column(*cell) + 1, row(*cell), "]", Ink::Reset);
}

#[system]
fn status(
    keep: Single<&Keep>,
    gold: Res<Gold>,
    siege: Res<Siege>,
    wave: Option<Res<Wave>>,
    creeps: Query<(), With<Creep>>,
    mut canvas: Ctx<Canvas>,
) {
    let enemy = match creeps.count() {
        0 if wave.is_none() => format!("Next in {} s", siege.rest.div_ceil(TICKS_PER_SECOND)),
        count => format!("Creeps {count}"),
    };
    let line = format!("Lives {}   Gold {}   Wave {} of {WAVES}   {enemy}", keep.lives, gold.0, siege.wave);
    canvas.write(1, 0, &line, Ink::Reset);
}

#[system]
fn help(paused: Res<Paused>, mut canvas: Ctx<Canvas>) {
    let row = row(Cell(0, HEIGHT)) + 1;
    if paused.0 {
        canvas.write(1, row, "PAUSED   p play on   s save   m menu   q quit", Ink::Yellow);
    } else {
        let (gun, frost) = (Tower::Gun.price(), Tower::Frost.price());
        let keys = format!("arrows move   g gun ({gun})   f frost ({frost})   x sell   p pause   s save");
        canvas.write(1, row, &keys, Ink::Reset);
    }
}
