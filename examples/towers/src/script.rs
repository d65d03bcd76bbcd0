//! Plays a file of commands in place of a player.

use std::io::{Write, stdout};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::files;
use crate::game::Key;
use crate::session::Session;

enum Command {
    Press(Vec<Key>),
    Wait(u32),
    Expect(String),
    Show,
}

/// Reads the whole script first, so that a mistyped line stops it before it has saved anything.
pub fn play(path: &Path, mut session: Session) -> Result<()> {
    let text = files::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let place = |number: usize| format!("{}, line {number}", path.display());

    let mut commands = Vec::new();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        commands.extend(parse(line).with_context(|| place(number))?.map(|command| (number, command)));
    }
    ensure!(!commands.is_empty(), "{} has no commands; start with `press enter`", path.display());

    for (number, command) in commands {
        obey(command, &mut session).with_context(|| place(number))?;
    }
    Ok(writeln!(stdout(), "checksum {:016x}", session.checksum())?)
}

fn parse(line: &str) -> Result<Option<Command>> {
    let words: Vec<_> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
    let Some((verb, rest)) = words.split_first() else { return Ok(None) };
    Ok(Some(match (verb.to_lowercase().as_str(), rest) {
        ("press", []) => bail!("`press` needs a key, as in `press enter`"),
        ("press", names) => Command::Press(names.iter().map(|name| key(name)).collect::<Result<_>>()?),
        ("wait", [ticks]) => Command::Wait(
            ticks.parse().ok().with_context(|| format!("`{ticks}` is no whole number from 0 to {}", u32::MAX))?,
        ),
        ("wait", _) => bail!("`wait` needs one number of ticks, as in `wait 30`"),
        ("expect", []) => bail!("`expect` needs some text, as in `expect Gold 50`"),
        ("expect", text) => Command::Expect(text.join(" ")),
        ("show", []) => Command::Show,
        ("show", _) => bail!("`show` stands alone on its line"),
        _ => bail!("`{}` is no command; use press, wait, expect or show", verb.escape_debug()),
    }))
}

fn key(name: &str) -> Result<Key> {
    Key::named(name).with_context(|| {
        format!("`{}` is no key; use one of {}", name.escape_debug(), Key::NAMES.map(|(name, _)| name).join(" "))
    })
}

fn obey(command: Command, session: &mut Session) -> Result<()> {
    let mut tick = |keys: &[Key]| {
        ensure!(!session.has_quit, "the game has already quit");
        session.tick(keys)
    };
    match command {
        Command::Press(keys) => keys.into_iter().try_for_each(|key| tick(&[key]))?,
        Command::Wait(ticks) => (0..ticks).try_for_each(|_| tick(&[]))?,
        Command::Expect(text) => {
            let screen = session.draw().to_string();
            ensure!(shows(&screen, &text), "`{text}` is not on the screen:\n{screen}");
        }
        Command::Show => writeln!(stdout(), "{}", session.draw())?,
    }
    Ok(())
}

/// Compares whole words, so that `Gold 5` does not pass for `Gold 50`.
fn shows(screen: &str, text: &str) -> bool {
    let [screen, text] = [screen, text].map(|it| {
        let words = it.split_whitespace().map(|word| word.trim_end_matches(['.', ',', '!']).to_lowercase());
        words.collect::<Vec<_>>()
    });
    screen.windows(text.len()).any(|words| words == text)
}
