//! What saving and loading one struct of three fields adds to a game, with this library and with bitcode plus zstd:
//! the bytes of a stripped release build, and the time of a cold debug build.
//!
//! Pass `size` or `build` to measure only that.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");

/// How often each cold build is timed. The fastest counts.
const ROUNDS: usize = 3;

const PLAYER: &str = "struct Player { gold: u32, name: String, path: Vec<f32> }";

const PEER_DEPENDENCIES: &str = "bitcode = '0.6'
    zstd-safe = { version = '8.5', default-features = false, features = ['std'] }";

const PEER_ROUND_TRIP: &str = "
    let encoded = bitcode::encode(&player);
    let mut compressed = Vec::with_capacity(zstd_safe::compress_bound(encoded.len()));
    zstd_safe::compress(&mut compressed, &encoded, 1).unwrap();
    std::fs::write(\"player.sav\", compressed).unwrap();
    let mut decompressed = Vec::with_capacity(1 << 10);
    zstd_safe::decompress(&mut decompressed, &std::fs::read(\"player.sav\").unwrap()).unwrap();
    let player: Player = bitcode::decode(&decompressed).unwrap();";

const OUR_ROUND_TRIP: &str = "
    savegame::save(\"player.sav\", &player).unwrap();
    let player: Player = savegame::load(\"player.sav\").unwrap();";

/// A crate of its own, with cargo's default profiles.
struct Game {
    folder: PathBuf,
}

impl Game {
    fn new(name: &str, dependencies: &str, derives: &str, round_trip: &str) -> Self {
        let folder = std::env::current_exe().unwrap().with_file_name("footprint-games").join(name);
        let manifest = format!(
            "[package]\nname = 'game'\nedition = '2024'\n[workspace]\n[profile.release]\nstrip = true\n\
             [dependencies]\n{dependencies}"
        );
        let main = format!(
            "#[derive({derives})] {PLAYER}
            fn main() {{
                let player = Player {{ gold: 7, name: \"Ada\".into(), path: vec![0.5] }};
                {round_trip}
                assert!(player.gold == 7 && player.name == \"Ada\" && player.path == [0.5]);
            }}"
        );
        fs::create_dir_all(folder.join("src")).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::write(folder.join("src/main.rs"), main).unwrap();
        // Both games then have the same versions of what they share.
        fs::copy(format!("{REPOSITORY}/Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        let game = Self { folder };
        run(&mut game.cargo(&["fetch"]));
        game
    }

    fn cargo(&self, arguments: &[&str]) -> Command {
        let mut cargo = Command::new("cargo");
        cargo.args(arguments).arg("--quiet").current_dir(&self.folder);
        cargo.env("CARGO_TARGET_DIR", "target").env_remove("CARGO_INCREMENTAL");
        cargo
    }

    /// Running it shows that what is measured does save and load.
    fn release_size(&self) -> u64 {
        run(&mut self.cargo(&["run", "--release"]));
        let program = self.folder.join(format!("target/release/game{}", std::env::consts::EXE_SUFFIX));
        fs::metadata(program).unwrap().len()
    }

    fn cold_debug_seconds(&self, settings: &[&str]) -> f64 {
        run(&mut self.cargo(&["clean", "--profile", "dev"]));
        let start = Instant::now();
        run(self.cargo(&["build"]).args(settings));
        start.elapsed().as_secs_f64()
    }
}

fn run(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?} failed");
}

fn print_row(what: &str, unit: &str, ours: f64, peer: f64, limit: f64) {
    let verdict = if ours / peer <= limit { "met" } else { "MISSED" };
    println!("| {what} | {ours:.2} {unit} | {peer:.2} {unit} | {:.2} | {limit} | {verdict} |", ours / peer);
}

fn main() {
    let only = std::env::args().nth(1);
    assert!(matches!(only.as_deref(), None | Some("size" | "build")), "pass `size`, `build` or nothing");
    let is_wanted = |part: &str| only.as_deref().is_none_or(|only| only == part);
    let dependency = format!("savegame.path = '{REPOSITORY}/savegame'");
    let ours = Game::new("savegame", &dependency, "savegame::Save, savegame::Load", OUR_ROUND_TRIP);
    let peer = Game::new("bitcode", PEER_DEPENDENCIES, "bitcode::Encode, bitcode::Decode", PEER_ROUND_TRIP);

    println!("| figure | savegame | bitcode with zstd | ratio | at most | |\n|---|---|---|---|---|---|");
    if is_wanted("size") {
        let without_saves = Game::new("nothing", "", "", "").release_size();
        let gain = |game: &Game| (game.release_size() - without_saves) as f64 / 1e6;
        print_row("added to a stripped release build", "MB", gain(&ours), gain(&peer), 1.6);
    }
    if is_wanted("build") {
        // Cargo compiles a dependency incrementally only if it is given by path, and that slows its first build.
        let published = ["--config", "profile.dev.package.'*'.incremental = false"];
        let (mut as_published, mut by_path, mut peers) = (f64::MAX, f64::MAX, f64::MAX);
        for _ in 0..ROUNDS {
            peers = peers.min(peer.cold_debug_seconds(&[]));
            as_published = as_published.min(ours.cold_debug_seconds(&published));
            by_path = by_path.min(ours.cold_debug_seconds(&[]));
        }
        print_row("cold debug build, as a published crate", "s", as_published, peers, 2.0);
        print_row("cold debug build, as a dependency by path", "s", by_path, peers, 2.0);
    }
}
