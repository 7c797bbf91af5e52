//! The `savegame` command, run as a user runs it.

mod conventions;
mod folders;
mod mistakes;
mod reports;
mod round_trip;
mod salvage;
mod view;
mod world;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A folder to run the command in.
struct Desk(TempDir);

#[derive(Debug)]
struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with the sample world in `world.sav`.
    fn with_world() -> Self {
        let desk = Self::new();
        world::saver().save(desk.path("world.sav"), &world::world()).unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn save(&self, name: &str, value: &impl savegame::Save) {
        self.write(name, savegame::to_bytes(value).unwrap());
    }

    /// Arguments are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_savegame"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn feed(&self, arguments: &str, input: &[u8]) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code().unwrap(), out, err }
    }

    fn run(&self, arguments: &str) -> Ran {
        self.feed(arguments, b"")
    }

    /// The output of a run that succeeds and has nothing to complain of.
    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert!(ran.status == 0 && ran.err.is_empty(), "{ran:?}");
        ran.out
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(arguments)).unwrap()
    }

    /// The message of a run that fails.
    #[track_caller]
    fn refusal(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert!(ran.status == 2 && ran.out.is_empty(), "{ran:?}");
        ran.err
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    let squeezed = text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    parts.iter().for_each(|part| assert!(squeezed.contains(part), "`{part}` is not in:\n{text}"));
}
