//! Each codec's bytes. What is read never changes; what is chosen for writing may, and is checked loosely.

use std::fmt::Debug;

use savegame::{Compression, Load, Save, Saver};
use savegame_test_support::raw::{Block, File};

use crate::{assert_bytes, hex, reader};

/// Both readers have to make these rows of one chunk.
#[track_caller]
fn assert_reads<T: Save + Load + PartialEq + Debug>(chunk: &str, rows: &[T]) {
    let mut file = File::of(rows);
    let (count, raw_size) = (rows.len() as u64, file.blocks().map(|block| block.raw_size).sum::<u64>() - 4);
    file = file.with_blocks([Block::new().numbers(0, 4, &[count]).chunk(1, count, raw_size, &hex(chunk))]);
    assert_eq!(savegame::from_bytes::<Vec<T>>(&file.to_bytes()).unwrap(), rows);
    assert_eq!(reader::Save::read(&file.to_bytes()).text(), format!("{rows:?}"));
}

#[test]
fn raw_and_constant() {
    assert_reads("00 0201 0300", &[258u16, 3]);
    assert_reads("01 ac02", &[300u16; 3]);
    assert_reads("01 feff03", &[-2i16; 3]);
}

#[test]
fn offset() {
    assert_reads("02 e807 02 | 01 00 | 00 01 ff", &[1000u16, 1004, 2020]);
    assert_reads("02 fe01 00 | 01 00 | 00 03", &[-2i8, 1]);
    assert_reads("02 05 00 | 00 00", &[5u32, 5]);
    assert_reads("02 00 00 | 05 00 | 01 02 | 03 04", &[0x03_0001u32, 0x04_0002]);
}

#[test]
fn delta() {
    assert_reads("03 e807 01 | 01 00 | 00 02 05 04", &[1000u16, 1002, 996, 1000]);
    assert_reads("03 00 00 | 01 00 | 01 02", &[u64::MAX, 0]);
}

#[test]
fn jumps() {
    assert_reads("08 e807 00 | 00 ff 03 ff | 03 00 | d0 ff | 07 00", &[1000u16, 2000, 1998, 1870]);
}

#[test]
fn sparse() {
    assert_reads("04 07 | 02 01 | 00 0100 0200", &[7u16, 1, 7, 7, 7, 7, 7, 7, 2]);
    assert_reads("04 07 | 00 | 00", &[7u16, 7]);
}

#[test]
fn runs() {
    assert_reads("05 02 | 00 0700 0900 | 00 05000000 03000000", &[7u16, 7, 7, 7, 7, 9, 9, 9]);
}

#[test]
fn palette() {
    assert_reads("06 02 | 00 e803 0500 | 00 01 00 01", &[5u16, 1000, 5]);
}

#[test]
fn scaled() {
    assert_reads("07 | 00 80010000 c0ffffff", &[1.5f32, -0.25]);
    assert_reads("07 | 01 8004", &[2.0f64; 2]);
    // 2^24 + 1 and 2^24 + 3 are halfway between floats.
    assert_reads("07 | 00 01000001 03000001", &[65536.0f32, 65536.0 + 4.0 / 256.0]);
}

#[test]
fn planes_at_the_blocks_end_are_taken_from_the_back() {
    assert_reads("02 00 00 | 02 05 | 03 04 | 05 06 | 01 02", &[0x05_0301u32, 0x06_0402]);
}

#[test]
fn text() {
    let strings = |strings: &[&str]| strings.iter().map(|&string| string.to_owned()).collect::<Vec<_>>();
    assert_reads("00 | 01 03 | 'oakelm'", &strings(&["oak", "elm"]));
    assert_reads("01 02 | 00 03000000 00000000 | 'oak' | 02 00 00 01 00 00 01 00", &strings(&["oak", "", "oak"]));
}

/// The start of an offset chunk of bytes whose one plane is packed.
const PACKED: &str = "02 00 00 01 01";

#[test]
fn every_packing_of_bytes_is_read() {
    assert_reads(&format!("{PACKED} 03 | 02 c8 07"), &[200u8, 7]);
    assert_reads(&format!("{PACKED} 05 | 03 00 c8 07 00"), &[200u8, 7, 0]);
    for (packing, digits, rows) in [
        (2, "1f 09", [15u8, 1, 9]),
        (4, "53", [5, 1, 2]),
        (6, "27", [3, 1, 2]),
        (8, "0e", [2, 1, 1]),
        (10, "05", [1, 0, 1]),
    ] {
        let len = 2 + hex(digits).len();
        assert_reads(&format!("{PACKED} {len:02x} | 03 {packing:02x} {digits}"), &rows);
        let raised = rows.map(|row| row.wrapping_add(254));
        assert_reads(&format!("{PACKED} {:02x} | 03 {:02x} fe {digits}", len + 1, packing - 1), &raised);
    }
}

/// What is written for these bytes, after the list's length and the chunk's number of rows.
fn chunk_of(rows: &[u8]) -> Vec<u8> {
    let bytes = Saver::new().compression(Compression::None).to_bytes(rows).unwrap();
    assert!(savegame::from_bytes::<Vec<u8>>(&bytes).unwrap() == rows);
    assert_eq!(reader::Save::read(&bytes).digest(), savegame::digest(rows).unwrap());
    let content = File::parse(&bytes).last_block().payload.clone();
    let mut rest = &content[8..];
    savegame_test_support::raw::take_varint(&mut rest);
    rest.to_vec()
}

/// If this fails after an update of bitcode, that update cannot be used.
#[test]
fn bitcode_still_writes_the_bytes_of_0_6() {
    for (states, packed) in [
        (2, "04 | 10 0a aaaa"),
        (3, "06 | 10 08 66 41 c4 00"),
        (4, "06 | 10 06 e4e4e4e4"),
        (6, "08 | 10 04 4e cf 4e cf 4e 03"),
        (16, "0a | 10 02 10 32 54 76 98 ba dc fe"),
    ] {
        let rows: Vec<u8> = (0..16).map(|row| row % states).collect();
        assert_bytes(&chunk_of(&rows), &format!("{PACKED} {packed}"));
    }
    for (len, start) in [
        (254, "22 | fe 0a aa"),
        (255, "24 | ff 06 ff 0a aa"),
        (256, "25 | ff 04 0001 0a aa"),
        (65_536, "8740 | ff 02 00000100 0a aa"),
    ] {
        let (rows, start): (Vec<u8>, _) = ((0..len).map(|row| (row % 2) as u8).collect(), format!("{PACKED} {start}"));
        assert_bytes(&chunk_of(&rows)[..hex(&start).len()], &start);
    }
}
