use fastrand::Rng;

use super::codes::*;
use super::{Chunk, Packer, Span, Unpacker, raw_size};
use crate::error::{ErrorKind, Result};
use crate::schema::Element::{self, Float, Signed, Text, Unsigned};
use crate::wire::Input;

/// Around the edges of a sample, a group of 64 rows and bitcode's lengths.
const LENGTHS: [usize; 14] = [1, 2, 3, 15, 16, 17, 37, 64, 65, 129, 254, 255, 257, 1500];

fn numbers(element: Element, values: impl IntoIterator<Item = u64>) -> Chunk {
    let values = values.into_iter().flat_map(|value| value.to_le_bytes().into_iter().take(element.width())).collect();
    Chunk { values, text: Vec::new() }
}

fn strings(strings: &[String]) -> Chunk {
    Chunk { text: strings.concat().into(), ..numbers(Text, strings.iter().map(|string| string.len() as u64)) }
}

fn pack(element: Element, chunk: &Chunk) -> Vec<u8> {
    let mut bytes = Vec::new();
    Packer::default().pack(&[element], std::slice::from_ref(chunk), true, &mut bytes);
    bytes
}

fn unpack(unpacker: &mut Unpacker, elements: &[Element], bytes: &[u8], size: u64) -> Result<Vec<Chunk>> {
    let (mut reader, mut chunks) = (unpacker.open(elements, bytes, size), Vec::new());
    while reader.next_column()?.is_some() {
        // A used buffer, as a load gives.
        let mut chunk = Chunk { values: vec![0xaa; 300], text: vec![0xaa; 3] };
        reader.unpack(&mut chunk)?;
        chunks.push(chunk);
    }
    Ok(chunks)
}

fn codec(block: &[u8]) -> u8 {
    let mut input = Input(block);
    let (_column, _rows) = (input.varint().unwrap(), input.varint().unwrap());
    input.byte().unwrap()
}

/// Columns of every character, with extreme values among them.
fn column(random: &mut Rng, element: Element, len: usize) -> Chunk {
    let any = |random: &mut Rng| match random.u8(..8) {
        0 => [0, u64::MAX, 1 << (8 * element.width() - 1)][random.usize(..3)],
        _ => random.u64(..) >> random.u32(..64),
    };
    let (kind, shift, mut value) = (random.u8(..8), random.u32(..3) * 3, any(random));
    let few: Vec<u64> = (0..[2, 9, 256, 257][random.usize(..4)]).map(|_| any(random)).collect();
    let (base, odd_row) = (value, random.usize(..3 * len));
    let next = |row| {
        value = match (kind, element) {
            _ if row == odd_row => any(random),
            (0, _) => random.u64(..),
            (1, _) => base.wrapping_add(random.u64(..20) << shift),
            (2, _) => value.wrapping_add(random.u64(..40) << shift).wrapping_sub(9 << shift),
            (3, _) => value.wrapping_add(random.u64(..9000)),
            (4, _) if random.u8(..6) == 0 => random.u64(..),
            (4, _) => base,
            (5, _) if random.u8(..70) == 0 => any(random),
            (5, _) => value,
            (6, Float(4)) => (random.i32(-900..900) as f32 / 2.0).to_bits().into(),
            (6, Float(_)) => (f64::from(random.i32(..)) / 256.0).to_bits(),
            _ => few[random.usize(..few.len()).min(random.usize(..9))],
        };
        value
    };
    numbers(element, (0..len).map(next))
}

fn elements() -> impl Iterator<Item = Element> {
    [1, 2, 4, 8].into_iter().flat_map(|width| [Unsigned(width), Signed(width)]).chain([Float(4), Float(8)])
}

#[test]
fn every_codec_gives_back_the_bits_that_it_was_given() {
    let (mut random, mut used) = (Rng::with_seed(1), std::collections::BTreeSet::new());
    let (mut packer, mut unpacker, mut bytes) = (Packer::default(), Unpacker::default(), Vec::new());
    let elements: Vec<_> = elements().collect();
    for len in LENGTHS.repeat(25) {
        let chunks: Vec<_> = elements.iter().map(|&element| column(&mut random, element, len)).collect();
        packer.pack(&elements, &chunks, true, &mut bytes);
        let unpacked = unpack(&mut unpacker, &elements, &bytes, raw_size(&chunks)).unwrap();
        assert!(unpacked.iter().map(|chunk| &chunk.values).eq(chunks.iter().map(|chunk| &chunk.values)));

        let mut fresh = Vec::new();
        Packer::default().pack(&elements, &chunks, true, &mut fresh);
        assert!(fresh == bytes, "a used packer wrote other bytes");
        for (&element, chunk) in elements.iter().zip(&chunks) {
            let block = pack(element, chunk);
            assert!(block.len() <= 2 * chunk.values.len() + 32);
            used.insert(codec(&block));
        }
    }
    assert!(used.into_iter().eq(RAW..=JUMPS));
}

#[test]
fn each_kind_of_column_gets_its_codec_and_shrinks() {
    let random = |row: u64| Rng::with_seed(row).u64(..);
    type Rows<'a> = &'a dyn Fn(u64) -> u64;
    let cases: [(u8, usize, Element, Rows<'_>); 9] = [
        (CONSTANT, 10, Unsigned(4), &|_| 77),
        (OFFSET, 150, Unsigned(1), &|row| random(row) % 2),
        (OFFSET, 1020, Signed(8), &|row| (random(row) % 200 * 128).wrapping_sub(12_800)),
        (DELTA, 530, Unsigned(8), &|row| (1 << 40) + 3 * row + random(row) % 2),
        (JUMPS, 1100, Unsigned(4), &|row| row / 50 * 1_000_003 + row),
        (SPARSE, 1100, Unsigned(8), &|row| if random(row) % 10 == 0 { random(row) } else { 5 }),
        (RUNS, 70, Unsigned(8), &|row| random(row / 200)),
        (PALETTE, 600, Unsigned(8), &|row| random(random(row) % 7)),
        (SCALED, 1030, Float(8), &|row| ((random(row) % 200) as f64 / 2.0 - 50.0).to_bits()),
    ];
    for (expected, most, element, value) in cases {
        let block = pack(element, &numbers(element, (0..1000).map(value)));
        assert!(codec(&block) == expected && block.len() <= most, "{expected}: {} in {}", codec(&block), block.len());
    }
}

#[test]
fn one_odd_float_among_round_ones_keeps_its_bits() {
    for odd in [-0.0, f32::NAN, f32::from_bits(0xffc0_1234), f32::INFINITY, 1e-40, 0.1, 8_388_608.0, -8_388_608.0] {
        let floats = (0..1000).map(|row| if row == 990 { odd } else { row as f32 });
        let narrow = numbers(Float(4), floats.clone().map(|float| float.to_bits().into()));
        let wide = numbers(Float(8), floats.map(|float| f64::from(float).to_bits()));
        for (element, chunk) in [(Float(4), narrow), (Float(8), wide)] {
            let size = chunk.values.len() as u64;
            let unpacked = unpack(&mut Unpacker::default(), &[element], &pack(element, &chunk), size).unwrap();
            assert!(unpacked[0].values == chunk.values, "{odd}");
        }
    }
}

#[test]
fn noise_goes_to_the_end_of_its_block() {
    let (mut random, mut packer, mut bytes) = (Rng::with_seed(2), Packer::default(), Vec::new());
    let chunks = [numbers(Unsigned(2), (0..500).map(|_| random.u64(..))), numbers(Unsigned(1), [1, 2, 3])];
    packer.pack(&[Unsigned(2), Unsigned(1)], &chunks, true, &mut bytes);
    let low: Vec<u8> = chunks[0].values.iter().copied().step_by(2).collect();
    assert!(packer.hints().noise == 1000 && bytes.ends_with(&low));
}

fn words(random: &mut Rng, len: usize, distinct: u64) -> Vec<String> {
    let word = |seed| {
        let mut random = Rng::with_seed(seed);
        (0..random.usize(..30)).map(|_| ['a', 'é', '🦀'][random.usize(..3)]).collect()
    };
    (0..len).map(|_| word(random.u64(..distinct))).collect()
}

#[test]
fn strings_come_back_with_or_without_a_dictionary() {
    let (mut random, mut used) = (Rng::with_seed(3), std::collections::BTreeSet::new());
    for (len, distinct) in LENGTHS.into_iter().flat_map(|len| [1, 5, 400, u64::MAX].map(|distinct| (len, distinct))) {
        let words = words(&mut random, len, distinct);
        let (block, size) = (pack(Text, &strings(&words)), raw_size(&[strings(&words)]));
        let chunk = &unpack(&mut Unpacker::default(), &[Text], &block, size).unwrap()[0];
        let unpacked = chunk.values.as_chunks().0.iter().map(|&span| &chunk.text[Span::from_bytes(span).range()]);
        assert!(unpacked.eq(words.iter().map(String::as_bytes)));
        used.insert(codec(&block));
    }
    assert_eq!(used.len(), 2);
}

#[test]
fn an_altered_block_is_refused_or_has_the_size_that_it_claims() {
    let (mut random, mut unpacker, mut refused) = (Rng::with_seed(4), Unpacker::default(), 0);
    for element in elements().chain([Text]).collect::<Vec<_>>().repeat(16) {
        let chunk = match element {
            Text => strings(&words(&mut random, 300, 9)),
            _ => column(&mut random, element, 300),
        };
        let (block, size) = (pack(element, &chunk), raw_size(&[chunk]));
        for _ in 0..60 {
            let mut altered = block.clone();
            altered[random.usize(..block.len()).min(random.usize(..60))] = random.u8(..) >> random.u8(..8);
            altered.truncate(random.usize(..8 * block.len()));
            match unpack(&mut unpacker, &[element], &altered, size) {
                Ok(chunks) => assert!(element == Text || chunks[0].values.len() as u64 == size),
                Err(error) => refused += usize::from(error.kind() == ErrorKind::Damaged),
            }
        }
    }
    assert!(refused > 2000, "{refused}");
}

#[test]
fn crafted_chunks_of_eight_bytes_are_refused_for_what_they_are() {
    let cases: [(&[u8], &str); 10] = [
        (&[RUNS, 3], "too many runs"),
        (&[RUNS, 1, CONSTANT, 5, CONSTANT, 7], "do not add up"),
        (&[RUNS, 2, CONSTANT, 5, CONSTANT, 7], "do not add up"),
        (&[RUNS, 1, RUNS, 0], "unknown codec"),
        (&[PALETTE, 9], "too large"),
        (&[PALETTE, 2, CONSTANT, 5, CONSTANT, 2], "not in its palette"),
        (&[SCALED, CONSTANT, 1], "unknown codec"),
        (&[OFFSET, 0, 0, 0, 1, 1, 2, 3], "cut short"),
        (&[OFFSET, 0, 0, 0, 2], "plane that it cannot have"),
        (&[OFFSET, 0, 0, 1, 1, 4, 16, 9, 0, 0], "plane is malformed"),
    ];
    for (chunk, problem) in cases {
        let error = unpack(&mut Unpacker::default(), &[Unsigned(1)], &[&[0, 8], chunk].concat(), 8).err().unwrap();
        assert!(error.to_string().contains(problem), "{chunk:?}: {error}");
    }
}

#[test]
fn a_dictionary_tells_apart_strings_that_differ_in_any_one_byte() {
    for len in 1..40 {
        let word = |odd: usize| (0..len).map(|at| if at == odd { '\u{1}' } else { '\0' }).collect();
        let words: Vec<String> = (0..=len).map(word).chain(["\0".repeat(len - 1)]).cycle().take(2000).collect();
        let (block, size) = (pack(Text, &strings(&words)), raw_size(&[strings(&words)]));
        let chunk = &unpack(&mut Unpacker::default(), &[Text], &block, size).unwrap()[0];
        let unpacked = chunk.values.as_chunks().0.iter().map(|&span| &chunk.text[Span::from_bytes(span).range()]);
        assert!(unpacked.eq(words.iter().map(String::as_bytes)), "{len}");
    }
}

#[test]
fn any_planes_add_up_to_their_base_at_any_shift() {
    let mut random = Rng::with_seed(5);
    for width in [1u8, 2, 4, 8].repeat(200) {
        let (present, shift) = (random.u8(..) >> (8 - width), random.u8(..8 * width));
        let (mut block, mut stored) = (vec![0, 40, OFFSET, 99, shift, present, 0], [0u64; 40]);
        for plane in (0..width).filter(|plane| present >> plane & 1 == 1) {
            for number in &mut stored {
                let byte = random.u8(..);
                block.push(byte);
                *number |= u64::from(byte) << (8 * plane);
            }
        }
        let expected = numbers(Unsigned(width), stored.map(|number| (number << shift).wrapping_add(99))).values;
        let unpacked = unpack(&mut Unpacker::default(), &[Unsigned(width)], &block, expected.len() as u64).unwrap();
        assert!(unpacked[0].values == expected, "{width} {present:b} {shift}");
    }
}
