//! The zstd reader and writer that builds without the C library use, each against that library. As a second crate,
//! this also adds implementors to a dynamic trait.

#![cfg(not(feature = "zstd"))]

#[allow(dead_code)]
#[path = "../support/counting.rs"]
mod counting;
#[allow(dead_code)]
#[path = "../support/raw.rs"]
mod raw;

use fastrand::Rng;
use raw::{File, Frame, ZSTD, zstd_bomb};
use savegame::{Compression, ErrorKind, Loader, Result, Saver};
use savegame_portability::{World, world};
use zstd_safe::{CCtx, CParameter};

#[global_allocator]
static ALLOCATOR: counting::Counting = counting::Counting;

/// The reader's tables and one block of its own, which do not grow with what a frame claims.
const OVERHEAD: u64 = 4 << 20;

fn compressed(mut file: File, parameters: &[CParameter]) -> File {
    let mut context = CCtx::create();
    parameters.iter().for_each(|&parameter| _ = context.set_parameter(parameter).unwrap());
    for frame in &mut file.frames {
        let mut payload = Vec::with_capacity(zstd_safe::compress_bound(frame.payload.len()));
        context.compress2(&mut payload, &frame.payload).unwrap();
        (frame.tag, frame.payload) = (frame.tag | ZSTD, payload);
    }
    file
}

fn text(words: usize) -> Vec<u8> {
    let mut rng = Rng::with_seed(1);
    let word = |_| format!("{} {} ", rng.choice(["iron", "copper", "gear"]).unwrap(), rng.u8(..)).into_bytes();
    (0..words).flat_map(word).collect()
}

/// Loads bytes, and checks that this took little memory.
fn load(file: &File) -> Result<Vec<u8>> {
    let bytes = file.to_bytes();
    let (loaded, usage) = counting::measure(|| savegame::from_bytes(&bytes));
    assert!(usage.peak < OVERHEAD, "loading took {} bytes", usage.peak);
    loaded
}

/// A save of a thousand bytes, whose block is this zstd frame.
fn holding(payload: Vec<u8>) -> File {
    let mut file = File::of(&vec![0u8; 1000]);
    let block = file.last_block();
    *block = Frame { tag: block.tag | ZSTD, payload, ..*block };
    file
}

fn uncompressed(world: &World) -> File {
    File::parse(&Saver::new().compression(Compression::None).to_bytes(world).unwrap())
}

#[test]
fn a_default_saver_compresses_nearly_as_the_c_library_does_on_any_number_of_threads() {
    let world = world();
    let bytes = savegame::to_bytes(&world).unwrap();
    assert!(File::parse(&bytes).blocks().all(Frame::is_compressed));
    let by_c = compressed(uncompressed(&world), &[CParameter::CompressionLevel(1)]).to_bytes().len();
    assert!(bytes.len() < by_c * 3 / 2, "{} bytes, and {by_c} from the C library", bytes.len());
    assert!(savegame::from_bytes::<World>(&bytes).unwrap() == world);
    for threads in [1, 3] {
        assert!(Saver::new().threads(threads).to_bytes(&world).unwrap() == bytes);
    }
}

/// Runs, noise, lopsided bytes and repeats, in lengths around those at which zstd changes its layout.
fn mixture(rng: &mut Rng) -> Vec<u8> {
    let size = match rng.u8(..16) {
        0 => rng.usize(130_000..270_000),
        1..4 => rng.usize(15_000..18_000),
        _ => rng.usize(100..3000),
    };
    let mut bytes = Vec::new();
    while bytes.len() < size {
        let (end, byte, top) = (bytes.len() + rng.usize(1..=size), rng.u8(..), u8::MAX >> rng.u8(..8));
        let (kind, longest) = (rng.u8(..5), rng.usize(7..200));
        while bytes.len() < end {
            if kind >= 3 && bytes.len() > longest {
                let start = rng.usize(..bytes.len() - longest);
                bytes.extend_from_within(start..start + rng.usize(5..longest));
            }
            bytes.push(match kind {
                0 | 3 => byte,
                1 => (rng.f32().powi(4) * f32::from(top)) as u8,
                _ => rng.u8(..=top).wrapping_add(byte),
            });
        }
    }
    bytes.truncate(size);
    bytes
}

/// Returns whether any of it was compressed.
fn round_trip(saver: &mut Saver, value: &Vec<u8>) -> bool {
    let bytes = saver.to_bytes(value).unwrap();
    assert!(savegame::from_bytes::<Vec<u8>>(&bytes).unwrap() == *value);
    let file = File::parse(&bytes);
    for (block, plain) in file.blocks().zip(File::of(value).blocks()).filter(|(block, _)| block.is_compressed()) {
        let mut inflated = Vec::with_capacity(plain.payload.len());
        zstd_safe::decompress(&mut inflated, &block.payload).unwrap();
        assert!(inflated == plain.payload);
    }
    file.blocks().any(Frame::is_compressed)
}

/// `SAVEGAME_SEEDS=100000` runs it for longer.
#[test]
fn what_this_build_writes_is_read_by_it_and_by_the_c_library() {
    let seeds = std::env::var("SAVEGAME_SEEDS").map_or(150, |seeds| seeds.parse().unwrap());
    let mut saver = Saver::new().packing(false);
    let shrunk = (0..seeds).filter(|&seed| round_trip(&mut saver, &mixture(&mut Rng::with_seed(seed)))).count();
    assert!(shrunk as u64 > seeds * 3 / 4, "only {shrunk} were compressed");
}

/// ruzstd's code lengths depend on how many different bytes there are.
#[test]
fn any_number_of_different_bytes_is_written() {
    let (mut saver, mut rng) = (Saver::new().packing(false), Rng::with_seed(1));
    for top in 0..=u8::MAX {
        let value = (0..=top).chain((0..1500).map(|_| rng.u8(..=top))).chain([0; 500]).collect();
        assert!(round_trip(&mut saver, &value));
    }
}

#[test]
fn with_packing_and_compression_off_nothing_is_allocated() {
    let (mut saver, mut buffer) = (Saver::new().packing(false).compression(Compression::None), [0; 2000]);
    saver.to_slice(&[7u32; 200], &mut buffer).unwrap();
    let (len, usage) = counting::measure(|| saver.to_slice(&[8u32; 200], &mut buffer).unwrap());
    assert!(len > 800);
    assert_eq!(usage.peak, 0);
}

#[test]
fn a_world_of_several_blocks_loads_on_any_number_of_threads() {
    let world = world();
    let file = compressed(uncompressed(&world), &[CParameter::CompressionLevel(1)]);
    assert!(file.blocks().count() > 2);
    for threads in [1, 3] {
        assert!(Loader::new().threads(threads).from_bytes::<World>(&file.to_bytes()).unwrap().0 == world);
    }
}

#[test]
fn every_level_loads() {
    for (words, level) in [0, 20, 30_000].into_iter().flat_map(|words| [-7, 1, 3, 9, 19].map(|level| (words, level))) {
        let file = compressed(File::of(&text(words)), &[CParameter::CompressionLevel(level)]);
        assert!(load(&file).unwrap() == text(words));
    }
}

#[test]
fn a_bomb_is_refused_in_bounded_memory_whatever_window_it_asks_for() {
    for window_log in [10, 11, 17, 27, 31, 41] {
        assert_eq!(load(&holding(zstd_bomb(10_000, window_log))).unwrap_err().kind(), ErrorKind::Damaged);
    }
}

/// One zstd block may hold 128 KiB at most. This one has `matches` of 64 KiB or more each, in two bytes apiece.
fn oversized_block(matches: u16) -> Vec<u8> {
    // No literals; the count; one repeated code each for literal length (0), offset (0) and match length (52).
    let [high, low] = (0x8000 | matches).to_be_bytes();
    let block = [&[0, high, low, 0b0101_0100, 0, 0, 52][..], &vec![0; 2 * usize::from(matches)], &[1]].concat();
    let head = |last: u32, kind: u32, len: usize| (last | kind << 1 | (len as u32) << 3).to_le_bytes()[..3].to_vec();
    [vec![0x28, 0xb5, 0x2f, 0xfd, 0, 0], head(0, 0, 8), vec![7; 8], head(1, 2, block.len()), block].concat()
}

#[test]
fn one_block_that_inflates_far_past_zstds_own_limit_is_refused_in_bounded_memory() {
    for matches in [200, 450, 4000] {
        assert_eq!(load(&holding(oversized_block(matches))).unwrap_err().kind(), ErrorKind::Damaged);
    }
}

#[test]
fn a_frame_has_to_inflate_to_exactly_its_stated_size() {
    for change in [-1, 1] {
        let mut file = compressed(File::of(&text(100)), &[]);
        file.last_block().size = file.last_block().size.strict_add_signed(change);
        assert_eq!(load(&file).unwrap_err().kind(), ErrorKind::Damaged);
    }
}

#[test]
fn every_truncated_frame_is_refused() {
    let mut file = compressed(File::of(&text(100)), &[]);
    while file.last_block().payload.pop().is_some() {
        assert_eq!(load(&file).unwrap_err().kind(), ErrorKind::Damaged);
    }
}

#[test]
fn a_mutated_frame_is_refused_or_read_in_bounded_memory() {
    let files = [(40, 1), (300, 1), (300, 19)]
        .map(|(words, level)| compressed(File::of(&text(words)), &[CParameter::CompressionLevel(level)]));
    let (mut rng, mut alike, mut unlike) = (Rng::with_seed(1), 0, 0);
    for _ in 0..6000 {
        let mut file = rng.choice(&files).unwrap().clone();
        let block = file.last_block();
        for _ in 0..rng.u8(1..3) {
            let end = if rng.bool() { 40 } else { block.payload.len() };
            block.payload[rng.usize(..end)] ^= rng.u8(1..);
        }
        let mut inflated = Vec::with_capacity(block.size as usize);
        let by_c = zstd_safe::decompress(&mut inflated, &block.payload);
        match (load(&file), by_c) {
            (Ok(loaded), Ok(_)) if inflated.ends_with(&loaded) => alike += 1,
            (Ok(_), Ok(_)) => unlike += 1,
            (Ok(_), Err(_)) => {}
            (Err(error), _) => assert_eq!(error.kind(), ErrorKind::Damaged),
        }
    }
    // Neither reader notices every invalid frame, which is what the file's checksums are for.
    assert!(alike > 100 * unlike.max(1), "{alike} frames were read as the C library reads them, and {unlike} were not");
}

/// This crate is not the trait's, so it stands in for a mod.
#[test]
fn a_trait_has_implementors_in_several_crates() {
    use savegame_portability::effects::{Delayed, Effect, one_of_each};

    #[derive(savegame::Save, savegame::Load)]
    struct Chill;

    #[savegame::dynamic("chill")]
    impl Effect for Chill {
        fn describe(&self) -> String {
            "chills".to_owned()
        }
    }

    // Each type has dynamic traits of both crates.
    #[savegame::dynamic]
    trait Curable {}

    #[savegame::dynamic("chill")]
    impl Curable for Chill {}

    #[savegame::dynamic("delayed")]
    impl Curable for Delayed {}

    savegame::to_bytes::<dyn Curable>(&Delayed(Box::new(Chill))).unwrap();

    let mut effects = one_of_each();
    effects.push(Box::new(Delayed(Box::new(Chill))));
    let loaded: Vec<Box<dyn Effect>> = savegame::from_bytes(&savegame::to_bytes(&effects).unwrap()).unwrap();
    let described = Vec::from_iter(loaded.iter().map(|effect| effect.describe()));
    assert_eq!(described, ["later burns for 2", "burns for 5", "later chills"]);
}
