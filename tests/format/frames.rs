//! The header and the frames.

use savegame::{Compression, Load, Loader, Save, Saver};
use savegame_test_support::raw::{BLOCK, Block, File, Frame, LAST_BLOCK, SCHEMA, ZSTD};

use crate::{assert_bytes, hex, reader};

#[derive(Save, Load, PartialEq, Debug)]
struct Chest {
    gold: u16,
    items: Vec<u8>,
}

#[test]
fn the_pages_example_is_what_is_written() {
    let page = include_str!("../../docs/format.md");
    let listing = page.split("```text").nth(1).unwrap().split("```").next().unwrap();
    let bytes: Vec<&str> = listing.lines().map(|line| line.split(';').next().unwrap()).collect();
    assert_bytes(&savegame::to_bytes(&Chest { gold: 300, items: vec![7, 9] }).unwrap(), &bytes.join(" "));
    assert_eq!(reader::Save::read(&hex(&bytes.join(" "))).text(), "Chest { gold: 300, items: [7, 9] }");
}

#[test]
fn the_smallest_save_is_a_header_a_schema_and_a_last_block() {
    let expected = "89 'SAV' 0d0a1a0a 01 00 ee8117b61174a006 | 01 00 01 01 587390d7a662350d | 03 01 04 00 01 00 07 7ea29a35ce20c8a1";
    assert_bytes(&savegame::to_bytes(&7u8).unwrap(), expected);
}

#[test]
fn the_header_holds_the_game_and_then_the_metadata_as_a_save() {
    let mut saver = Saver::new().game("hollow", (1, 300, 0));
    saver.set_metadata(&7u8).unwrap();
    let (sections, metadata) = (File::parse(&saver.to_bytes(&()).unwrap()).sections, savegame::to_bytes(&7u8).unwrap());
    assert_bytes(sections.strip_suffix(&*metadata).unwrap(), "02 0b 06 'hollow' 01 ac02 00 | 04 2d");
}

#[test]
fn the_game_section_can_grow() {
    let bytes = File::of(&()).with_section(2, &hex("01 'g' 01 02 03 'later'")).to_bytes();
    assert_eq!(Loader::new().header_from_bytes(&bytes).unwrap().game_version(), Some((1, 2, 3).into()));
}

#[test]
fn a_large_save_has_blocks_before_its_last_whose_raw_sizes_add_up() {
    let value = (vec![7u64; 300_000], "text");
    for (compression, flag) in [(Compression::None, 0), (Compression::Zstd(1), ZSTD)] {
        let bytes = Saver::new().packing(false).compression(compression).to_bytes(&value).unwrap();
        let file = File::parse(&bytes);
        let tags: Vec<u8> = file.frames.iter().map(|frame| frame.tag).collect();
        assert_eq!(tags, [SCHEMA, BLOCK | flag, BLOCK | flag, LAST_BLOCK | flag]);
        assert_eq!(file.blocks().map(|block| block.raw_size).sum::<u64>(), 4 + 8 * 300_000 + 4 + 4);
        assert!(file.to_bytes() == bytes);
    }
}

#[test]
fn a_payload_can_be_several_zstd_frames() {
    // The chunk's start as stored bytes, and its 200 rows as one repeated byte.
    let payload = hex("28b52ffd 20 04 210000 00 c801 00 | 28b52ffd 20 c8 430600 07");
    let mut file = File::of(&[0u8; 200]);
    *file.last_block() = Frame { size: 204, ..Frame::new(LAST_BLOCK | ZSTD, 200, payload) };
    let bytes = file.to_bytes();
    assert_bytes(&bytes[bytes.len() - 8 - 23 - 6..][..6], "83 c801 cc01 17");
    assert_eq!(savegame::from_bytes::<[u8; 200]>(&bytes).unwrap(), [7; 200]);
}

#[test]
fn blocks_can_be_cut_anywhere() {
    let blocks = [
        Block::new().numbers(2, 1, &[7]),
        Block::new().numbers(0, 2, &[300]).numbers(2, 1, &[9]),
        Block::new().numbers(1, 4, &[2]),
        Block::new(),
    ];
    let chest = Chest { gold: 300, items: vec![7, 9] };
    let bytes = File::of(&chest).with_blocks(blocks).to_bytes();
    assert_eq!(savegame::from_bytes::<Chest>(&bytes).unwrap(), chest);
    assert_eq!(reader::Save::read(&bytes).digest(), savegame::digest(&chest).unwrap());
}
