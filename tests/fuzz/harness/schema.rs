//! Schemas, and matching them to types. An input is a specimen's number and every frame of a file.

use super::specimens::SPECIMENS;
use super::{frames, loader};

const LENIENT: u8 = 0x80;

pub fn check(input: &[u8]) -> bool {
    let Some((&choice, input)) = input.split_first() else { return false };
    let specimen = &SPECIMENS[usize::from(choice & !LENIENT) % SPECIMENS.len()];
    let file = frames::to_file(frames::from_input(input));
    (specimen.load)(if choice & LENIENT == 0 { loader() } else { loader().lenient() }, &file.to_bytes())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = SPECIMENS.iter().zip(0..).flat_map(|(specimen, number)| {
        let [plain, ..] = specimen.files();
        let input = frames::to_input(&frames::of_file(plain));
        [number, number | LENIENT].map(|choice| [&[choice][..], &input].concat())
    });
    seeds.collect()
}
