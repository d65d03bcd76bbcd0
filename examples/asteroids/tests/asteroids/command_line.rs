use ecs_asteroids::view::{HEIGHT, WIDTH};
use ecs_asteroids::{Command, run};
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

/// What a command line prints, or its error. A file, if any, is its last word.
fn outcome(line: &str, file: Option<&Path>) -> Result<String, String> {
    let words = ["asteroids"].into_iter().chain(line.split_whitespace()).map(Path::new).chain(file);
    let command = Command::parse(words).map_err(|error| error.to_string())?;
    assert!(!matches!(command, Command::Play(_)), "`{line}` would open a window");
    let mut out = Vec::new();
    run(&command, &mut out).map_err(|error| error.to_string())?;
    Ok(String::from_utf8(out).unwrap())
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("asteroids-{}-{name}", std::process::id()))
}

#[test]
fn no_flags_mean_a_window() {
    assert!(matches!(Command::parse(["asteroids"]), Ok(Command::Play(setup)) if !setup.gravity));
}

#[test]
fn a_headless_run_says_what_it_simulated() {
    let printed = outcome("--headless --gravity --law newton --model arrays --spheres 20 --frames 3", None).unwrap();
    assert!(printed.starts_with("Plain arrays: 20 spheres, gravity (Newton), 3 frames\nper frame: mean"), "{printed}");
}

#[test]
fn the_checksum_follows_the_seed_and_the_frames_but_not_the_model() {
    let checksum = |flags: &str| {
        let printed = outcome(&format!("--headless --spheres 50 {flags}"), None).unwrap();
        printed.split_once("checksum: ").unwrap().1.to_owned()
    };
    assert_eq!(checksum(""), checksum("--model boxed"));
    assert_ne!(checksum(""), checksum("--seed 2"));
    assert_ne!(checksum(""), checksum("--frames 0"));
}

#[test]
fn the_picture_is_a_png_with_spheres_in_it() {
    let path = scratch("frame.png");
    let [empty, full] = [0, 300].map(|count| {
        outcome(&format!("--headless --gravity --spheres {count} --frames 0 --png"), Some(&path)).unwrap();
        let mut reader = png::Decoder::new(Cursor::new(fs::read(&path).unwrap())).read_info().unwrap();
        assert_eq!(reader.info().size(), (WIDTH as u32, HEIGHT as u32));
        let mut rgb = vec![0; WIDTH * HEIGHT * 3];
        reader.next_frame(&mut rgb).unwrap();
        rgb.iter().filter(|&&channel| channel > 100).count()
    });
    assert!(full > empty + 10_000, "{full} bright values against {empty}");
    fs::remove_file(path).unwrap();
}

#[test]
fn comparing_prints_a_table_and_writes_the_chart_where_asked() {
    let path = scratch("chart.svg");
    let printed = outcome("--compare --max-spheres 8 --budget 1000 --chart", Some(&path)).unwrap();
    let svg = fs::read_to_string(&path).unwrap();
    for word in ["movement", "gravity", "Boxed objects", "Arrays, lanes and threads"] {
        assert!(printed.contains(word) && svg.contains(word), "{word}");
    }
    fs::remove_file(path).unwrap();
}

#[test]
fn a_path_that_cannot_be_written_is_named_before_the_run() {
    for path in [scratch("missing").join("out"), env!("CARGO_TARGET_TMPDIR").into()] {
        for line in ["--headless --frames 1000000000 --png", "--compare --chart"] {
            let error = outcome(line, Some(&path)).unwrap_err();
            assert!(error.starts_with(&format!("cannot write `{}`", path.display())), "{error}");
        }
    }
}

#[test]
fn a_bad_command_line_is_told_what_is_wrong() {
    for (line, message) in [
        ("--spheres many", "'many' for '--spheres <N>': expected a whole number from 0 to 50,000,000"),
        ("--spheres -5", "'-5' for '--spheres <N>': expected a whole number"),
        ("--spheres 50000001", "from 0 to 50,000,000"),
        ("--headless --frames 1.5", "'1.5' for '--frames <N>'"),
        ("--model fast", "possible values: boxed, objects, arrays, ecs-baseline, ecs, tuned-arrays"),
        ("--law einstein", "possible values: original, newton"),
        ("--compare --budget NaN", "expected milliseconds from 0.001 to 1000"),
        ("--compare --max-spheres 0", "from 1 to"),
        ("--targets --rounds 0", "from 1 to"),
        ("--png a.png", "`--png` needs `--headless`"),
        ("--headless --chart a.svg", "`--chart` needs `--compare`"),
        ("--headless --law newton", "`--law` needs `--gravity`"),
        ("--compare --spheres 5", "`--spheres` is for a single run"),
        ("--compare --targets", "cannot be used with"),
    ] {
        let error = outcome(line, None).unwrap_err();
        assert!(error.contains(message), "{line}: {error}");
    }
}
