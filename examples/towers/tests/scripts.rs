//! Plays scripts with the real program.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Ends with creeps on the road, some of them chilled, and more to come.
const OPENING: &str = "press enter g right f\nwait 340\n";
/// Its first key only takes the last notice off the screen.
const ENDING: &str = "press enter\nwait 70\nshow\npress x down g\nwait 200\nshow\n";

/// A folder with a save file of its own.
struct Player(tempfile::TempDir);

impl Player {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn save(&self) -> PathBuf {
        self.0.path().join("save.json")
    }

    /// The output, or the error message.
    fn run(&self, mut command: Command, script: impl AsRef<[u8]>) -> Result<String, String> {
        fs::write(self.0.path().join("script.txt"), script).unwrap();
        let output = command.args(["--script", "script.txt"]).current_dir(&self.0).output().unwrap();
        match output.status.code() {
            Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
            Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
            _ => panic!("{output:?}"),
        }
    }

    fn play(&self, script: impl AsRef<[u8]>) -> Result<String, String> {
        self.run(towers(&["--save", "save.json"]), script)
    }
}

fn towers(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ecs-towers"));
    command.args(arguments);
    command
}

fn play(script: impl AsRef<[u8]>) -> String {
    Player::new().play(script).unwrap()
}

fn screens(output: &str) -> &str {
    output.rsplit_once("checksum").unwrap().0
}

#[test]
fn the_sample_scripts_pass_with_one_result_on_one_and_two_threads() {
    for name in ["win.txt", "lose.txt", "resume.txt"] {
        let script = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts").join(name)).unwrap();
        let [one, two] = ["1", "2"].map(|threads| Player::new().run(towers(&["--threads", threads]), &script).unwrap());
        assert_eq!(one, two, "{name}");
    }
}

#[test]
fn saving_quitting_and_resuming_is_the_same_as_playing_on() {
    // A gun fires every 15 ticks, so one of these has a bolt in the air. The last saves while paused.
    let stops = (0..15).map(|ticks| (format!("wait {ticks}\npress s\n"), ""));
    let mut outputs = Vec::new();
    let mut has_saved_a_bolt = false;
    for (stop, restart) in stops.chain([("press p s\n".into(), "press p\n")]) {
        let player = Player::new();
        player.play(format!("{OPENING}{stop}press q\n")).unwrap();
        has_saved_a_bolt |= fs::read_to_string(player.save()).unwrap().contains("ticks_left");
        let resumed = player.play(format!("wait 7\npress r\n{restart}{ENDING}")).unwrap();
        assert_eq!(resumed, play(format!("{OPENING}{stop}{restart}{ENDING}")), "{stop}");
        assert!(!outputs.contains(&resumed));
        outputs.push(resumed);
    }
    assert!(has_saved_a_bolt);
}

#[test]
fn a_pause_stops_the_game_and_its_keys_do_not_arrive_afterwards() {
    let unbroken = play(format!("{OPENING}wait 1\n{ENDING}"));
    let paused = play(format!("{OPENING}press p\nwait 500\npress x left left f p\n{ENDING}"));
    assert_eq!(screens(&paused), screens(&unbroken));

    let obeyed = play(format!("{OPENING}press x\n{ENDING}"));
    assert_ne!(screens(&obeyed), screens(&unbroken));
}

#[test]
fn keys_do_not_wait_for_another_screen() {
    play("press g p s enter\nwait 2\nexpect Gold 50\nexpect arrows move");
    play("press enter enter r p m\nwait 2\nexpect new game\npress enter\nwait 2\nexpect arrows move");
}

#[test]
fn selling_a_frost_tower_thaws_its_creeps() {
    let player = Player::new();
    let has_chilled = |keys: &str| {
        player.play(format!("{OPENING}press {keys} s")).unwrap();
        let save: serde_json::Value = serde_json::from_slice(&fs::read(player.save()).unwrap()).unwrap();
        save["component:Chilled"]["values"].as_array().is_some_and(|values| !values.is_empty())
    };
    assert_eq!(["up", "x", "up f down x"].map(has_chilled), [true, false, true]);
}

#[test]
fn drawing_does_not_change_the_checksum() {
    assert!(play(format!("{OPENING}show\nwait 9")).ends_with(&play(format!("{OPENING}wait 9"))));
}

#[test]
fn a_script_may_come_from_any_editor() {
    let expected = play("press enter g\nwait 5\n");
    let windows = "\u{feff}# Café\r\n\r\n  PRESS\tEnter  G # build\r\nWait 5";
    assert_eq!(play(windows), expected);
    assert_eq!(play(windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), expected);
    assert_eq!(play(b"# Caf\xe9\rpress enter g\rwait 5\r"), expected);
}

#[test]
fn a_bad_script_is_refused_with_its_line_before_it_plays() {
    for (line, message) in [
        ("jump", "`jump` is no command; use press, wait, expect or show"),
        ("press", "`press` needs a key"),
        ("press g space", "`space` is no key; use one of up down"),
        ("wait 1 000", "`wait` needs one number"),
        ("wait -1", "`-1` is no whole number"),
        ("expect # nothing", "`expect` needs some text"),
        ("show me", "`show` stands alone"),
    ] {
        let player = Player::new();
        let error = player.play(format!("press enter s\r\n\r\n{line}\r\n")).unwrap_err();
        assert!(error.starts_with(&format!("error: script.txt, line 3: {message}")), "{error}");
        assert!(!player.save().exists());
    }
}

#[test]
fn a_script_fails_where_the_game_goes_otherwise() {
    for (script, message) in [
        ("press enter\nexpect Gold 5", "line 2: `Gold 5` is not on the screen:\n Lives 10   Gold 50"),
        ("press q\nwait 1", "line 2: the game has already quit"),
        ("press r", "line 1: cannot resume save.json: "),
        ("# nothing\n", "script.txt has no commands"),
    ] {
        let error = Player::new().play(script).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_bad_save_is_refused_with_its_line_and_left_alone() {
    let player = Player::new();
    player.play(format!("{OPENING}press s")).unwrap();
    let good = fs::read_to_string(player.save()).unwrap();
    let lives = good.find("\"lives\"").unwrap();
    let line = good[..lives].lines().count();
    let section = good[..good.find("component:Keep").unwrap()].lines().count();
    for (bad, line) in [
        (good.replace("\"lives\": 10", "\"lives\": ten"), line),
        (good.replace("\"lives\": 10", "\"lives\": -1"), section),
        (good.replacen("component:Keep", "component:Castle", 1), section),
        (good[..lives].into(), line),
        (format!("{good}\n{good}"), good.lines().count() + 1),
        (String::new(), 1),
    ] {
        fs::write(player.save(), &bad).unwrap();
        let error = player.play("press r").unwrap_err();
        assert!(
            error.contains("cannot resume save.json: ")
                && [' ', ')'].iter().any(|end| error.contains(&format!("at line {line}{end}"))),
            "{error}"
        );
        assert_eq!(fs::read_to_string(player.save()).unwrap(), bad);
    }
}

#[cfg(unix)]
#[test]
fn a_save_that_fails_half_way_leaves_the_old_one() {
    let player = Player::new();
    player.play("press enter s").unwrap();
    let old = fs::read(player.save()).unwrap();

    // Under this limit, a write fails after the first block of a file, as on a full disk.
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_ecs-towers")]);
    limited.args(["--save", "save.json"]);
    let error = player.run(limited, "press enter g s").unwrap_err();
    assert!(error.contains("line 1: cannot save to save.json: "), "{error}");
    assert_eq!(fs::read(player.save()).unwrap(), old);
    assert_eq!(fs::read_dir(&player.0).unwrap().count(), 2);
}

#[test]
fn a_script_saves_nowhere_unless_it_is_told_where() {
    let player = Player::new();
    player.run(towers(&[]), "press enter s\nexpect Saved").unwrap();
    assert_eq!(fs::read_dir(&player.0).unwrap().count(), 1);
}

#[test]
fn without_a_terminal_it_asks_for_a_script() {
    let output = towers(&[]).output().unwrap();
    assert!(!output.status.success() && String::from_utf8(output.stderr).unwrap().contains("--script FILE"));
}
