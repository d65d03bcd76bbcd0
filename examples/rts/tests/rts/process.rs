//! Runs the program, and waits for it for a bounded time.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

/// Only a hang takes this long.
pub const PATIENCE: Duration = Duration::from_secs(300);

pub struct Process {
    child: Child,
    lines: Receiver<String>,
    seen: Vec<String>,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub lines: Vec<String>,
    pub errors: String,
}

pub fn run(arguments: &str) -> Outcome {
    Process::start(arguments).finish()
}

impl Process {
    /// Starts the program in Cargo's folder for the files of tests.
    pub fn start(arguments: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ecs-rts"));
        command.args(arguments.split_whitespace()).current_dir(env!("CARGO_TARGET_TMPDIR"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines, seen: Vec::new() }
    }

    fn next_line(&mut self) -> Option<&str> {
        match self.lines.recv_timeout(PATIENCE) {
            Ok(line) => self.seen.push(line),
            Err(RecvTimeoutError::Disconnected) => return None,
            Err(RecvTimeoutError::Timeout) => panic!("the program hangs after {:?}", self.seen),
        }
        self.seen.last().map(String::as_str)
    }

    /// Waits for a line that starts with `prefix`, and returns the rest of it.
    pub fn wait_for(&mut self, prefix: &str) -> String {
        while let Some(line) = self.next_line() {
            if let Some(rest) = line.strip_prefix(prefix) {
                return rest.to_owned();
            }
        }
        panic!("the program ended without `{prefix}`: {:?}", self.finish());
    }

    pub fn address(&mut self) -> SocketAddr {
        self.wait_for("listening on ").parse().unwrap()
    }

    pub fn finish(&mut self) -> Outcome {
        while self.next_line().is_some() {}
        let errors = std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap();
        Outcome { code: self.child.wait().unwrap().code(), lines: std::mem::take(&mut self.seen), errors }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // An error means that it has ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Outcome {
    /// The checksum on the last line of a run that succeeded.
    #[track_caller]
    pub fn checksum(&self) -> u64 {
        assert_eq!(self.code, Some(0), "{self:?}");
        let hex = self.lines.last().and_then(|line| line.strip_prefix("checksum ")).expect("a checksum comes last");
        u64::from_str_radix(hex, 16).unwrap()
    }

    pub fn lines_starting(&self, prefix: &str) -> Vec<&str> {
        self.lines.iter().filter_map(|line| line.strip_prefix(prefix)).collect()
    }

    #[track_caller]
    pub fn assert_fails_with(&self, message: &str) {
        assert!(matches!(self.code, Some(1 | 2)) && self.errors.contains(message), "expected `{message}`: {self:?}");
    }
}
