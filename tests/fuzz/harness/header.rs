//! Headers. An input is a format version and the sections, or, if that byte is 0x89, a whole file.

use savegame::{Header, Saver};
use savegame_test_support::raw::{File, SIGNATURE};

use super::{frames, loader, within_limits};

type Metadata = (String, u32, Option<Vec<u8>>);

const METADATA: u64 = 4;

pub fn check(input: &[u8]) -> bool {
    let bytes = match input {
        [] | [0x89, ..] => input.to_vec(),
        // Metadata is a save of its own, whose checksums have to be right too.
        [0xff, metadata @ ..] => {
            let metadata = File { frames: frames::from_input(metadata), ..File::of(&7u8) };
            File::of(&7u8).with_section(METADATA, &metadata.to_bytes()).to_bytes()
        }
        [format, sections @ ..] => File { format: *format, sections: sections.to_vec(), ..File::of(&7u8) }.to_bytes(),
    };
    let loaded = within_limits(|| loader().game("hollow", 1..=2).from_bytes::<u8>(&bytes));
    let Some(header) = within_limits(|| loader().header_from_bytes(&bytes)) else {
        assert!(loaded.is_none(), "a file loaded although its header is refused");
        return false;
    };
    assert!(loaded.is_none_or(|(value, _)| value == 7 || input.starts_with(SIGNATURE)));
    let metadata = within_limits(|| header.metadata::<Metadata>()).flatten();
    let again = loader().header_from_bytes(&rewrite(&header, &metadata)).unwrap();
    assert_eq!((again.game(), again.game_version()), (header.game(), header.game_version()));
    assert_eq!(again.metadata().unwrap(), metadata);
    true
}

fn rewrite(header: &Header, metadata: &Option<Metadata>) -> Vec<u8> {
    let mut saver = match header.game().zip(header.game_version()) {
        Some((name, version)) => Saver::new().game(name, version),
        None => Saver::new(),
    };
    metadata.iter().for_each(|metadata| saver.set_metadata(metadata).unwrap());
    saver.to_bytes(&7u8).unwrap()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let metadata: Metadata = ("Sunken Keep".into(), 3600, Some(vec![1, 2, 3]));
    let mut saver = Saver::new().game("hollow", (1, 4, 300));
    let named = saver.to_bytes(&7u8).unwrap();
    saver.set_metadata(&metadata).unwrap();
    let full = saver.to_bytes(&7u8).unwrap();
    let sections = |file: File| [vec![file.format], file.sections].concat();
    vec![
        sections(File::parse(&named).with_section(1000, b"later")),
        sections(File::parse(&full)),
        [vec![0xff], frames::to_input(&File::of(&metadata).frames)].concat(),
        named,
        full,
    ]
}
