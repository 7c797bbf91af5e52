//! The lock file.
//!
//! `assert_locked` reads the environment, so each call runs in a process of its own: this test
//! binary again, told which release of a game to be.

mod advice;
mod agreement;
mod changes;
mod file;
#[path = "../advice/follow.rs"]
mod follow;
mod legacy;
mod released;
mod releases;
mod sections;
mod trait_objects;

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

#[test]
fn as_a_games_own_test() {
    match std::env::var("RELEASE") {
        Ok(ref release) if let Some(calls) = release.strip_prefix(':') => {
            sections::assert_locked(calls, &std::env::var("LOCK").unwrap());
        }
        Ok(release) => releases::assert_locked(&release, &std::env::var("LOCK").unwrap()),
        Err(_) => Game::new().passes("first", "record"),
    }
}

fn test_process(test: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test, "--nocapture"]);
    for name in ["CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION", "SAVEGAME_LOCK", "RUST_BACKTRACE"] {
        command.env_remove(name);
    }
    command
}

/// Runs the calling test again in a process in which `SAVEGAME_LOCK` is `mode`, and there calls `test`.
fn in_mode(mode: &str, test: impl FnOnce()) {
    if std::env::var_os("IN_MODE").is_some() {
        return test();
    }
    let mut command = test_process(std::thread::current().name().unwrap());
    let output = command.env("IN_MODE", "1").env("SAVEGAME_LOCK", mode).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(printed.contains("ok. 1 passed"), "{printed}");
}

/// What a check panics with.
fn complaint(check: impl FnOnce()) -> Option<String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(check)).err().map(|panic| *panic.downcast().unwrap())
}

struct Game(TempDir);

impl Game {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A game that has shipped these releases.
    fn after(releases: &[&str]) -> Self {
        let game = Self::new();
        releases.iter().for_each(|release| game.passes(release, "record"));
        game
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("saves/world.schema")
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.path()).unwrap()
    }

    /// Returns what the test printed, as an error if it failed.
    fn run(&self, release: &str, variables: &[(&str, &str)]) -> Result<String, String> {
        let mut command = test_process("as_a_games_own_test");
        let output =
            command.env("RELEASE", release).env("LOCK", self.path()).envs(variables.to_vec()).output().unwrap();
        let printed = String::from_utf8(output.stderr).unwrap();
        if output.status.success() { Ok(printed) } else { Err(printed) }
    }

    #[track_caller]
    fn passes(&self, release: &str, mode: &str) {
        self.run(release, &[("SAVEGAME_LOCK", mode)]).unwrap_or_else(|printed| panic!("{printed}"));
    }

    /// Checks the message, and that the file is left alone.
    #[track_caller]
    fn fails(&self, release: &str, mode: &str, parts: &[&str]) {
        let before = std::fs::read(self.path()).ok();
        let printed = self.run(release, &[("SAVEGAME_LOCK", mode)]).unwrap_err();
        parts.iter().for_each(|part| assert!(printed.contains(part), "`{part}` is not in: {printed}"));
        assert_eq!(std::fs::read(self.path()).ok(), before);
    }
}
