//! Writes each target's first inputs to `corpus/`.

use std::fs;
use std::path::Path;

fn main() -> std::io::Result<()> {
    for target in savegame_fuzz::harness::TARGETS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target.name);
        fs::create_dir_all(&folder)?;
        let seeds = (target.seeds)();
        for (number, seed) in seeds.iter().enumerate() {
            fs::write(folder.join(format!("seed-{number}")), seed)?;
        }
        println!("{}: {} inputs", folder.display(), seeds.len());
    }
    Ok(())
}
