//! Writes a compressed save to the path given, and prints the report on it.

#[allow(dead_code)]
#[path = "../support/raw.rs"]
mod raw;

fn main() -> savegame::Result<()> {
    let bytes = savegame::to_bytes(&savegame_portability::world())?;
    let compressed = raw::File::parse(&bytes).blocks().filter(|block| block.is_compressed()).count();
    assert!(compressed > 2, "a load of {compressed} compressed blocks would not try to start threads");
    eprintln!("wrote {} bytes in {compressed} zstd blocks", bytes.len());
    std::fs::write(std::env::args_os().nth(1).expect("give the save's path"), &bytes)?;
    println!("{}", savegame_portability::report(&bytes)?);
    Ok(())
}
