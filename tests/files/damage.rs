//! What disks and transfers do to files, and telling the causes apart.

use std::collections::{BTreeMap, HashSet};

use savegame::{Compression, ErrorKind, Load, Loader, Result, Save, Saver};
use savegame_test_support::assert_mentions;
use savegame_test_support::raw::{BLOCK, Block, File, LAST_BLOCK};

use crate::refused;

#[derive(Save, Load, Debug, PartialEq, Default)]
struct World {
    name: String,
    tiles: Vec<u16>,
    scores: BTreeMap<String, u32>,
}

fn world() -> World {
    let scores = (0..9).map(|n| (format!("line\r\n{n}"), n * n)).collect();
    World { name: "Hollow\n".into(), tiles: (0..200).map(|n| n % 7 * 300).collect(), scores }
}

/// One compressed and one not, both with a full header.
fn saves() -> [Vec<u8>; 2] {
    [Compression::Zstd(1), Compression::None].map(|compression| {
        let mut saver = Saver::new().game("hollow", (1, 2, 3)).compression(compression);
        saver.set_metadata("Sunken Keep").unwrap();
        let bytes = saver.to_bytes(&world()).unwrap();
        assert_eq!(File::parse(&bytes).last_block().is_compressed(), compression != Compression::None);
        assert_eq!(savegame::from_bytes::<World>(&bytes).unwrap(), world());
        bytes
    })
}

/// The parser accepts anything, so damage that reached it would load as an empty world.
fn load(bytes: &[u8]) -> Result<World> {
    let mut loader = Loader::new().game("hollow", 1..=2).legacy(|_| Result::<_>::Ok(World::default()));
    loader.from_bytes(bytes).map(|(world, _)| world)
}

#[track_caller]
fn assert_damaged(bytes: &[u8], what: std::fmt::Arguments<'_>) {
    assert_eq!(load(bytes).map_err(|error| error.kind()), Err(ErrorKind::Damaged), "{what}");
}

#[test]
fn every_truncation_is_damage() {
    for bytes in saves() {
        (0..bytes.len()).for_each(|len| assert_damaged(&bytes[..len], format_args!("cut to {len}")));
    }
}

#[test]
fn every_flipped_bit_is_damage() {
    for mut bytes in saves() {
        for bit in 0..bytes.len() * 8 {
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_damaged(&bytes, format_args!("bit {bit}"));
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
    }
}

#[test]
fn anything_after_the_end_is_damage() {
    for bytes in saves() {
        (0..=255).for_each(|extra| assert_damaged(&[&bytes[..], &[extra]].concat(), format_args!("byte {extra}")));
        assert_damaged(&bytes.repeat(2), format_args!("a second save"));
    }
}

#[test]
fn empty_and_zero_filled_files_are_never_an_empty_world() {
    assert_mentions(&load(&[]).unwrap_err(), &["empty", "backup"]);
    for len in [1, 7, 8, 4096] {
        assert_damaged(&vec![0; len], format_args!("{len} zeros"));
        assert_mentions(&savegame::from_bytes::<()>(&vec![0; len]).unwrap_err(), &["only zeros"]);
    }
}

#[test]
fn a_zero_filled_tail_is_damage() {
    for bytes in saves() {
        for kept in 0..bytes.iter().rposition(|&byte| byte != 0).unwrap() {
            let zeroed = [&bytes[..kept], &vec![0; bytes.len() - kept]].concat();
            assert_damaged(&zeroed, format_args!("zeros after {kept}"));
        }
    }
}

#[test]
fn six_causes_have_six_kinds() {
    let folder = tempfile::tempdir().unwrap();
    let save = |game: &str, version: u32| Saver::new().game(game, version).to_bytes(&world()).unwrap();
    let cases = [
        (None, ErrorKind::NotFound, "could not read"),
        (Some(b"{\"name\": \"Hollow\"}".to_vec()), ErrorKind::NotASave, "not a save"),
        (Some(save("other", 3)), ErrorKind::WrongGame, "a save of `other`, not of `hollow`"),
        (Some(save("hollow", 5)), ErrorKind::TooNew, "update the game"),
        (Some(save("hollow", 1)), ErrorKind::TooOld, "an earlier release"),
        (Some(save("hollow", 3)[..60].to_vec()), ErrorKind::Damaged, "backup"),
    ];
    assert_eq!(cases.iter().map(|case| case.1).collect::<HashSet<_>>().len(), 6);
    for (bytes, kind, advice) in cases {
        let path = folder.path().join(format!("{kind:?}.sav"));
        bytes.into_iter().for_each(|bytes| std::fs::write(&path, bytes).unwrap());
        let error = Loader::new().game("hollow", 2..=4).load::<World>(&path).unwrap_err();
        assert_eq!(error.kind(), kind);
        assert_mentions(&error, &[&format!("{kind:?}.sav"), advice]);
    }
}

fn replace(mut bytes: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let mut replaced = Vec::new();
    while !bytes.is_empty() {
        let (piece, len) = if bytes.starts_with(from) { (to, from.len()) } else { (&bytes[..1], 1) };
        replaced.extend(piece);
        bytes = &bytes[len..];
    }
    replaced
}

#[test]
fn rewritten_line_ends_are_named_as_the_cause() {
    let [bytes, _] = saves();
    let unix = replace(&bytes, b"\r\n", b"\n");
    let dos = replace(&unix, b"\n", b"\r\n");
    let careless_dos = replace(&bytes, b"\n", b"\r\n");
    let (mac, careless_mac) = (replace(&unix, b"\n", b"\r"), replace(&bytes, b"\n", b"\r"));
    for rewritten in [unix, dos, careless_dos, mac, careless_mac] {
        assert_damaged(&rewritten, format_args!("{:?}", &rewritten[..12]));
        assert_mentions(&load(&rewritten).unwrap_err(), &["line ends", "text-mode", "binary"]);
    }
}

#[test]
fn a_save_that_was_re_encoded_as_text_says_so() {
    let [bytes, _] = saves();
    let latin_1: String = bytes.iter().map(|&byte| char::from(byte)).collect();
    for text in [String::from_utf8_lossy(&bytes).into_owned(), latin_1] {
        assert_mentions(&load(text.as_bytes()).unwrap_err(), &["re-encoded as text"]);
    }
    assert_damaged(&bytes.iter().map(|byte| byte & 0x7f).collect::<Vec<_>>(), format_args!("seven bits"));
}

#[test]
fn whole_frames_cannot_be_swapped_dropped_or_taken_from_another_save() {
    let save = |values: [u64; 3]| {
        let blocks = values.map(|value| Block::new().numbers(0, 1, &[value]));
        File::of(&[0u8; 3]).with_blocks(blocks).to_bytes()
    };
    let (bytes, other) = (save([1, 2, 3]), save([4, 5, 6]));
    assert_eq!(savegame::from_bytes::<[u8; 3]>(&bytes).unwrap(), [1, 2, 3]);
    const FRAME: usize = 3 + 4 + 8;
    let (start, rest) = bytes.split_at(bytes.len() - 3 * FRAME);
    let (frames, foreign): (Vec<_>, _) = (rest.chunks(FRAME).collect(), &other[start.len() + FRAME..][..FRAME]);
    for spliced in [[frames[1], frames[0], frames[2]], [frames[0], &[], frames[2]], [frames[0], foreign, frames[2]]] {
        let error = savegame::from_bytes::<[u8; 3]>(&[start, &spliced.concat()].concat()).unwrap_err();
        assert_mentions(&error, &["checksum"]);
    }
}

#[test]
fn frames_in_the_wrong_order_are_damage() {
    let changes: [fn(&mut File); 5] = [
        |file| file.frames.reverse(),
        |file| file.frames.insert(0, file.frames[0].clone()),
        |file| file.last_block().tag = BLOCK,
        |file| file.frames.push(file.frames[1].clone()),
        |file| file.frames.retain(|frame| frame.tag == LAST_BLOCK),
    ];
    for change in changes {
        let mut file = File::of(&7u8);
        change(&mut file);
        refused::<u8>(&file, ErrorKind::Damaged);
    }
}

#[test]
fn what_a_later_library_might_write_is_too_new_and_not_damaged() {
    let mut unknown_frame = File::of(&7u8);
    unknown_frame.last_block().tag = 0x7f;
    let unknown_shape = File::new(vec![32, 0x70], Block::new());
    for file in
        [File { format: 3, ..File::of(&7u8) }, File::of(&7u8).with_section(99, b""), unknown_frame, unknown_shape]
    {
        assert_mentions(&refused::<u8>(&file, ErrorKind::TooNew), &["update the game"]);
    }
}

#[test]
fn no_hook_runs_on_a_file_whose_last_byte_is_damaged() {
    #[derive(Save, Load, Debug)]
    #[save(on_load = |_, _| panic!("a hook ran"))]
    struct Hooked(u64);

    let mut bytes = savegame::to_bytes(&(Hooked(1), vec![0u8; 3 << 20])).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    assert_eq!(savegame::from_bytes::<(Hooked, Vec<u8>)>(&bytes).unwrap_err().kind(), ErrorKind::Damaged);
}
