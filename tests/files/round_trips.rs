//! Awkward values load bit for bit, with one digest, however they are stored.

use std::collections::HashMap;

use fastrand::Rng;
use savegame::{Capture, Compression, Load, Loader, Save, Saver};
use savegame_test_support::raw::File;

use crate::reader;

/// Returns how many blocks the save has.
#[track_caller]
fn assert_survives<T: Save + Load>(value: &T, threads: &[usize], same: impl Fn(&T, &T) -> bool) -> usize {
    let (digest, mut capture, mut blocks) = (savegame::digest(value).unwrap(), Capture::new(), 0);
    Saver::new().capture(value, &mut capture).unwrap();
    for (packing, compression) in [false, true].into_iter().flat_map(|packing| COMPRESSIONS.map(|how| (packing, how))) {
        let saver = || Saver::new().packing(packing).compression(compression);
        let bytes = saver().capture_to_bytes(&capture).unwrap();
        if packing && compression == Compression::None {
            assert_eq!(reader::Save::read(&bytes).digest(), digest, "the format's own reader disagrees");
        }
        for &threads in threads {
            let setting = format!("packing {packing}, {compression:?}, {threads} threads");
            assert!(saver().threads(threads).to_bytes(value).unwrap() == bytes, "other bytes with {setting}");
            let (loaded, _) = Loader::new().threads(threads).from_bytes::<T>(&bytes).unwrap();
            assert!(same(&loaded, value), "another value with {setting}");
            assert_eq!(saver().threads(threads).digest(&loaded).unwrap(), digest, "with {setting}");
        }
        blocks = File::parse(&bytes).blocks().count();
    }
    blocks
}

const COMPRESSIONS: [Compression; 2] = [Compression::None, Compression::Zstd(1)];

/// Where codecs, their samples and their bit groups change behaviour.
const LENGTHS: [usize; 22] = [0, 1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129, 254, 255, 256, 257, 700];

/// Bits of this width: the ends of both ranges, zeros, subnormals, infinities and NaNs with payloads.
fn extreme(rng: &mut Rng, bits: u32) -> u64 {
    let sign = 1u64 << (bits - 1);
    let infinity = if bits == 64 { f64::INFINITY.to_bits() } else { f32::INFINITY.to_bits().into() };
    let magnitudes = [0, 1, sign - 1, sign - 2, sign / 2, infinity, infinity + 1, infinity | rng.u64(..sign)];
    rng.choice(magnitudes).unwrap() | rng.choice([0, sign]).unwrap()
}

/// A column in one of the patterns that codecs look for. The caller keeps the lowest `bits`.
fn column(rng: &mut Rng, bits: u32) -> Vec<u64> {
    let (len, pattern, shift) = (rng.choice(LENGTHS).unwrap(), rng.u8(..12), rng.u32(..bits) * rng.u32(..2));
    let (base, states) = (extreme(rng, bits), rng.choice([2, 3, 4, 6, 16, 17, 256, 257, 70_000]).unwrap());
    let mut walker = base;
    let row = |row: usize| match pattern {
        0 => base,
        1 => base.wrapping_add(rng.u64(..states) << shift),
        2 => base.wrapping_sub((row as u64 * states) << shift),
        3 => {
            walker = walker.wrapping_add_signed(rng.i64(-9..=40) << shift);
            walker
        }
        4 | 5 if rng.u8(..12) > 0 => base,
        4 => base ^ 1 << shift,
        5 | 6 => extreme(rng, bits),
        7 if row + 1 < len => base,
        8 => base.wrapping_add((row as u64 / 100).wrapping_mul(0x9e37_79b9_7f4a_7c15)),
        9 => rng.u64(..states).wrapping_mul(0x9e37_79b9_7f4a_7c15),
        10 => {
            walker = walker.wrapping_add(if rng.u8(..20) == 0 { rng.u64(..1 << 20) } else { rng.u64(120..135) % 129 });
            walker
        }
        _ => rng.u64(..),
    };
    (0..len).map(row).collect()
}

macro_rules! numbers {
    ($($test:ident: $type:ty, $from_bits:expr;)*) => {$(
        #[test]
        fn $test() {
            let mut rng = Rng::with_seed(size_of::<$type>() as u64);
            for _ in 0..120 {
                let bits = column(&mut rng, (8 * size_of::<$type>() as u32).min(64));
                let values: Vec<$type> = bits.into_iter().map($from_bits).collect();
                let same = |a: &Vec<$type>, b: &Vec<$type>| {
                    a.iter().map(|value| value.to_le_bytes()).eq(b.iter().map(|value| value.to_le_bytes()))
                };
                assert_survives(&values, &[1], same);
            }
        }
    )*};
}

numbers! {
    columns_of_u8_survive: u8, |bits| bits as u8;
    columns_of_i8_survive: i8, |bits| bits as i8;
    columns_of_u16_survive: u16, |bits| bits as u16;
    columns_of_i16_survive: i16, |bits| bits as i16;
    columns_of_u32_survive: u32, |bits| bits as u32;
    columns_of_i32_survive: i32, |bits| bits as i32;
    columns_of_u64_survive: u64, |bits| bits;
    columns_of_i64_survive: i64, |bits| bits as i64;
    columns_of_usize_survive: usize, |bits| bits as usize;
    columns_of_u128_survive: u128, |bits| u128::from(bits) << 64 | u128::from(!bits);
    columns_of_i128_survive: i128, |bits| i128::from(bits as i64) << 64 | i128::from(bits / 3);
    columns_of_f32_survive: f32, |bits| f32::from_bits(bits as u32);
    columns_of_f64_survive: f64, f64::from_bits;
}

#[test]
fn floats_on_a_grid_survive_with_one_awkward_value_among_them() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..100 {
        let step = rng.choice([1.0, 0.5, 0.1, 1.0 / 256.0, 1e9]).unwrap();
        let mut wide: Vec<f64> = (0..rng.usize(1..300)).map(|_| f64::from(rng.i32(-500..500)) * step).collect();
        let mut narrow: Vec<f32> = wide.iter().map(|&value| value as f32).collect();
        if let Some(at) = Some(rng.usize(..2 * wide.len())).filter(|&at| at < wide.len()) {
            (wide[at], narrow[at]) =
                (f64::from_bits(extreme(&mut rng, 64)), f32::from_bits(extreme(&mut rng, 32) as u32));
        }
        assert_survives(&(wide, narrow), &[1], |a, b| {
            a.0.iter().map(|value| value.to_bits()).eq(b.0.iter().map(|value| value.to_bits()))
                && a.1.iter().map(|value| value.to_bits()).eq(b.1.iter().map(|value| value.to_bits()))
        });
    }
}

#[test]
fn columns_of_strings_survive() {
    let mut rng = Rng::with_seed(1);
    // Those that differ only between their ends and their middle share a dictionary's slot.
    let spellings: [fn(u64) -> String; 4] = [
        |bits| bits.to_string(),
        |bits| ["", "\0", "é", "\u{10ffff}", "\r\n"][(bits % 5) as usize].repeat((bits >> 3) as usize % 3),
        |bits| format!("the same head {} and the very same middle, and the same tail", bits % 10),
        |bits| "x".repeat(bits as usize % 300),
    ];
    for round in 0..120 {
        let strings: Vec<String> = column(&mut rng, 16).into_iter().map(spellings[round % 4]).collect();
        assert_survives(&strings, &[1], PartialEq::eq);
    }
}

#[test]
fn lengths_around_a_blocks_edge_survive() {
    let ramp = |len: usize| (0..len as u64).map(|n| n % 251).collect::<Vec<_>>();
    let first_block = File::of(&ramp(400_000)).blocks().next().unwrap().raw_size as usize / 8;
    let blocks = [first_block - 1, first_block, first_block + 1].map(|len| {
        // The string after the edge is alone in its block, or shares it.
        assert_survives(&(ramp(len), "after".to_owned()), &[1], PartialEq::eq)
    });
    assert_eq!(blocks[2], 2);
    assert!(assert_survives(&ramp(first_block), &[1], PartialEq::eq) <= 2);
}

#[derive(Save, Load, PartialEq)]
enum Node {
    Leaf(u64, String),
    Grid(Box<[u64; 1000]>),
    Pair(Box<Node>, Option<Box<Node>>),
    List(Vec<Node>),
    Table(HashMap<(i16, String), Node>),
}

fn node(rng: &mut Rng, depth: u32) -> Node {
    let children = |rng: &mut Rng, count| (0..count).map(|_| node(rng, depth - 1)).collect::<Vec<_>>().into_iter();
    match depth % 3 {
        _ if depth == 0 && rng.u8(..8) == 0 => Node::Grid(Box::new([rng.u64(..); 1000])),
        _ if depth == 0 => Node::Leaf(extreme(rng, 64), "ab".repeat(rng.usize(..900))),
        0 => Node::List(children(rng, 4).collect()),
        1 => Node::Table((-1..).map(|key| (key, key.to_string())).zip(children(rng, 3)).collect()),
        _ => Node::Pair(Box::new(node(rng, depth - 1)), Some(Box::new(node(rng, depth - 1)))),
    }
}

#[test]
fn recursive_values_survive_across_blocks_on_one_thread_or_several() {
    let mut rng = Rng::with_seed(1);
    let forest = vec![node(&mut rng, 7), node(&mut rng, 6)];
    assert!(assert_survives(&forest, &[1, 3], PartialEq::eq) >= 4);
}

#[test]
fn the_digest_tells_near_misses_apart() {
    let digests = [
        savegame::digest(&0.0f32),
        savegame::digest(&-0.0f32),
        savegame::digest(&f32::from_bits(0x7fc0_0000)),
        savegame::digest(&f32::from_bits(0x7fc0_0001)),
        savegame::digest(&0u32),
        savegame::digest(&0i32),
        savegame::digest(&["ab", "c"]),
        savegame::digest(&["a", "bc"]),
        savegame::digest(&(vec![1u8], Vec::<u8>::new())),
        savegame::digest(&(Vec::<u8>::new(), vec![1u8])),
        savegame::digest(&Vec::<u8>::new()),
        savegame::digest(&Vec::<u16>::new()),
    ];
    let distinct: std::collections::HashSet<_> = digests.iter().map(|digest| digest.as_ref().unwrap()).collect();
    assert_eq!(distinct.len(), digests.len());
}
