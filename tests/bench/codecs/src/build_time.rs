//! The release build of a crate of 120 types, with our derives and with serde's plus bitcode.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use racing::{Timing, Work, race, timed};

use crate::table::Table;

const TYPES: usize = 120;
const LEAVES: [&str; 10] =
    ["u8", "u16", "u32", "i32", "u64", "f32", "bool", "String", "Option<u32>", "Vec<(u16, f32)>"];

/// Every fourth type is an enum. Type `n` holds types `3n + 1` to `3n + 3`, so the first reaches all.
fn types(derives: &str) -> String {
    let (mut random, mut source) = (fastrand::Rng::with_seed(6), String::new());
    for number in 0..TYPES {
        let mut fields: Vec<String> = (0..6).map(|_| LEAVES[random.usize(..LEAVES.len())].into()).collect();
        let children = (3 * number + 1..TYPES).zip(["@", "Vec<@>", "Option<Box<@>>"]);
        fields.extend(children.map(|(child, holder)| holder.replace('@', &format!("T{child}"))));
        let is_enum = number % 4 == 3;
        let member = |(at, ty)| if is_enum { format!("V{at}({ty}),") } else { format!("f{at}: {ty},") };
        let members: String = fields.iter().enumerate().map(member).collect();
        let keyword = if is_enum { "enum" } else { "struct" };
        writeln!(source, "#[derive({derives})] {keyword} T{number} {{ {members} }}").unwrap();
    }
    source
}

/// Builds the dependencies, and returns work that builds the crate itself again.
fn build(folder: PathBuf, dependencies: &str, derives: &str, [load, save]: [&str; 2]) -> Work<'static> {
    let manifest = format!("[package]\nname = 'game'\nedition = '2024'\n[workspace]\n[dependencies]\n{dependencies}");
    let main = format!(
        "fn main() {{
            let world: T0 = {load}(&std::fs::read(\"in\").unwrap()).unwrap();
            std::fs::write(\"out\", {save}(&world).unwrap()).unwrap();
        }}"
    );
    std::fs::create_dir_all(folder.join("src")).unwrap();
    std::fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    let source = types(derives) + &main;
    let mut work = timed(move || {
        std::fs::write(folder.join("src/main.rs"), &source).unwrap();
        let mut cargo = Command::new("cargo");
        cargo.args(["build", "--release", "--quiet", "--target-dir", "target"]).current_dir(&folder);
        assert!(cargo.status().unwrap().success(), "the crate in {} does not build", folder.display());
    });
    work();
    work
}

pub fn compare(table: &mut Table) {
    let folder = std::env::current_exe().unwrap().with_file_name("build-time");
    let theirs = build(
        folder.join("serde"),
        "serde = { version = '1', features = ['derive'] }\nbitcode = { version = '0.6', features = ['serde'] }",
        "serde::Serialize, serde::Deserialize",
        ["bitcode::deserialize", "bitcode::serialize"],
    );
    let ours = build(
        folder.join("savegame"),
        &format!("savegame.path = '{}/../../../savegame'", env!("CARGO_MANIFEST_DIR")),
        "savegame::Save, savegame::Load",
        ["savegame::from_bytes", "savegame::to_bytes"],
    );
    let Timing { time, ratio } = race(&mut [theirs, ours], Duration::ZERO)[1];
    table.target(&format!("release build of {TYPES} types ({time:.1?}), to serde plus bitcode"), &[ratio], 1.3);
}
