//! Values under a schema that is right. An input is a specimen's number and every other frame.

use std::sync::LazyLock;

use savegame_test_support::raw::{File, Frame, SCHEMA};

use super::specimens::SPECIMENS;
use super::{frames, loader};

static SCHEMAS: LazyLock<Vec<Frame>> =
    LazyLock::new(|| SPECIMENS.iter().map(|specimen| specimen.files()[0].schema().clone()).collect());

pub fn check(input: &[u8]) -> bool {
    let Some((&choice, input)) = input.split_first() else { return false };
    let number = usize::from(choice) % SPECIMENS.len();
    let mut frames = frames::from_input(input);
    frames.insert(0, SCHEMAS[number].clone());
    (SPECIMENS[number].load)(loader(), &File { format: 1, sections: Vec::new(), frames }.to_bytes())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = SPECIMENS.iter().zip(0..).flat_map(|(specimen, number)| {
        let values = |file: File| frames::to_input(file.frames.iter().filter(|frame| frame.kind() != SCHEMA));
        specimen.files().map(|file| [vec![number], values(file)].concat())
    });
    seeds.collect()
}
