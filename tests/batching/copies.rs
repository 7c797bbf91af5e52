//! Strings, numbers and flags are copied many at a time, into buffers that may have been used. Neither may show.

use std::collections::VecDeque;

use fastrand::Rng;
use savegame::{Capture, Limits, Saver};
use savegame_test_support::raw::{Block, File};
use savegame_test_support::reload;

#[test]
fn short_strings_and_vectors_of_every_length_keep_their_bytes() {
    let mut random = Rng::with_seed(1);
    let mut value = |_| {
        let len = random.usize(..40);
        let text: String = (0..len).map(|_| random.alphanumeric()).collect();
        (text, (0..len).map(|_| random.u8(..)).collect(), (0..len).map(|_| random.bool()).collect())
    };
    let values: Vec<(String, Vec<u8>, Vec<bool>)> = (0..1000).map(&mut value).collect();
    assert_eq!(reload::<Vec<(String, Vec<u8>, Vec<bool>)>>(&values), values);

    let one_by_one = |(text, bytes, flags): (String, Vec<u8>, Vec<bool>)| (text, bytes.into(), flags.into());
    let queues: Vec<(String, VecDeque<u8>, VecDeque<bool>)> = values.iter().cloned().map(one_by_one).collect();
    assert_eq!(savegame::digest(&queues).unwrap(), savegame::digest(&values).unwrap());
}

#[test]
fn flags_cross_blocks_and_a_malformed_one_has_its_path() {
    let mut random = Rng::with_seed(2);
    let flags: Vec<bool> = (0..100).map(|_| random.bool()).collect();
    let load = |malformed: Option<usize>, stored: usize| {
        let mut rows: Vec<u64> = flags.iter().map(|&flag| flag.into()).collect();
        malformed.into_iter().for_each(|row| rows[row] = 2);
        let first = Block::new().numbers(0, 4, &[100]).numbers(1, 1, &rows[..40]);
        let blocks = [first, Block::new().numbers(1, 1, &rows[40..stored])];
        savegame::from_bytes::<Vec<bool>>(&File::of(&flags).with_blocks(blocks).to_bytes())
    };
    assert_eq!(load(None, 100).unwrap(), flags);
    assert_eq!(load(None, 90).unwrap_err().path(), "[90]");
    for row in [0, 17, 39, 40, 41, 99] {
        let error = load(Some(row), 100).unwrap_err();
        assert!(error.path() == format!("[{row}]") && error.to_string().contains("neither 0 nor 1"), "{error}");
    }
}

#[test]
fn a_reused_capture_keeps_nothing_of_a_longer_a_shorter_or_a_failed_one() {
    let (mut saver, mut capture) = (Saver::new().packing(false), Capture::new());
    for (len, fails_first) in [(300, false), (500, false), (200, true), (1, false), (400, true)] {
        let world: Vec<(String, Vec<u64>)> = (0..len).map(|row| (row.to_string(), vec![row * len; 1000])).collect();
        if fails_first {
            saver = saver.limits(Limits::default().max_bytes(3 << 19));
            assert!(saver.capture(&("other", [7u8; 3], &world), &mut capture).is_err());
            saver = saver.limits(Limits::default());
        }
        saver.capture(&world, &mut capture).unwrap();
        assert!(saver.capture_to_bytes(&capture).unwrap() == saver.to_bytes(&world).unwrap());
    }
}
