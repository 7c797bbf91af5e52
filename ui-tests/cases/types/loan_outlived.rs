use savegame::Loader;

fn main() {
    let mut loader = Loader::new();
    let mut lending = {
        let races = String::from("elf");
        loader.lend(&races)
    };
    let _ = lending.from_bytes::<u8>(&[]);
}
