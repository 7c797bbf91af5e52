//! Values under a schema that is right. An input is a specimen's number and its blocks.

use std::sync::LazyLock;

use savegame_test_support::raw::{File, Frame, LAST_BLOCK};

use super::specimens::{SPECIMENS, Specimen};
use super::{frames, loader};

/// Each specimen's schema, after its content section's if it has that.
static SCHEMAS: LazyLock<Vec<Vec<Frame>>> = LazyLock::new(|| {
    let schemas = |specimen: &Specimen| {
        let [plain, ..] = specimen.files();
        frames::of_file(plain).into_iter().filter(|frame| !frame.is_block()).collect()
    };
    SPECIMENS.iter().map(schemas).collect()
});

pub fn check(input: &[u8]) -> bool {
    let Some((&choice, input)) = input.split_first() else { return false };
    let (number, blocks) = (usize::from(choice) % SPECIMENS.len(), frames::from_input(input));
    let saves = SCHEMAS[number].iter().zip(blocks.split_inclusive(|block| block.kind() == LAST_BLOCK));
    let frames = saves.flat_map(|(schema, blocks)| [schema].into_iter().chain(blocks)).cloned().collect();
    (SPECIMENS[number].load)(loader(), &frames::to_file(frames).to_bytes())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = SPECIMENS.iter().zip(0..).flat_map(|(specimen, number)| {
        let blocks = |file: File| frames::to_input(frames::of_file(file).iter().filter(|frame| frame.is_block()));
        specimen.files().map(|file| [vec![number], blocks(file)].concat())
    });
    seeds.collect()
}
