//! Malformed saves, with their checksums recomputed.

use savegame::inspect::SaveFile;
use savegame::{Arena, Error, ErrorKind, Limits, Save, Targeter};
use savegame_test_support::assert_mentions;
use savegame_test_support::counting::measure;
use savegame_test_support::raw::{Block, File, sized};

use crate::reading::{house, world};

/// Reads a save in every way that there is, on a small stack.
fn read_fully(file: &File, limits: Limits) -> Result<String, Error> {
    let bytes = file.to_bytes();
    let read = move || {
        let save = SaveFile::from_bytes(bytes, limits)?;
        let (digest, differences) = (save.digest(), save.diff(&save, 1));
        let text = save.get("").map(|root| root.map(|root| root.to_string()));
        assert_eq!(differences?, []);
        digest.and(text).map(Option::unwrap)
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(read).unwrap().join().unwrap()
}

#[track_caller]
fn refusal(like: &impl Save, block: Block) -> Error {
    read_fully(&File::of(like).with_blocks([block]), Limits::default()).unwrap_err()
}

#[test]
fn impossible_values_are_refused_with_their_paths() {
    let pair = |width, values| Block::new().numbers(0, width, values);
    assert_mentions(&refusal(&[true; 2], pair(1, &[1, 2])), &["[1]", "neither 0 nor 1"]);
    assert_mentions(&refusal(&['a'; 2], pair(4, &[97, 0xd800])), &["[1]", "`char`"]);
    assert_mentions(&refusal(&[Ok::<(), ()>(()); 2], pair(1, &[0, 2])), &["[1]", "variant"]);
    assert_mentions(&refusal(&[""; 2], Block::new().strings(0, &[b"a", b"\xff"])), &["[1]", "UTF-8"]);
    assert_mentions(&refusal(&Targeter::<u8>::NULL, pair(4, &[1]).numbers(1, 4, &[2])), &["generation"]);
    assert_mentions(&refusal(&[0u8; 2], pair(1, &[1])), &["[1]", "too few rows"]);
    assert_mentions(&refusal(&[0u8; 2], pair(1, &[1, 2, 3])), &["too many rows"]);
    let looped = pair(4, &[2]).numbers(1, 4, &[2, 2]).numbers(2, 4, &[0, 0]);
    assert_mentions(&refusal(&Arena::<u8>::new(), looped), &["free list"]);
}

#[test]
fn huge_claims_are_refused_at_once() {
    let most = Block::new().numbers(0, 4, &[u32::MAX.into()]);
    assert_eq!(refusal(&vec![()], most.clone()).kind(), ErrorKind::LimitExceeded);
    assert_eq!(refusal(&vec![0u8], most).kind(), ErrorKind::LimitExceeded);
    let nested = refusal(&Vec::<[[(); 1000]; 1000]>::new(), Block::new().numbers(0, 4, &[1000]));
    assert_eq!((nested.kind(), nested.path()), (ErrorKind::LimitExceeded, ""));
    assert_eq!(refusal(&0u8, Block::new().constant(0, 1, 1 << 60, 0)).kind(), ErrorKind::LimitExceeded);
}

#[test]
fn a_long_name_cannot_be_multiplied() {
    // A list of a struct without fields, whose name takes a megabyte.
    let schema = [&[32, 1, 33, 6, 1, 0, 0][..], &sized(&[b'a'; 1 << 20])].concat();
    let list = |len| File::new(schema.clone(), Block::new().numbers(0, 4, &[len]));
    assert!(read_fully(&list(2), Limits::untrusted()).is_ok());
    assert_eq!(read_fully(&list(1_000_000), Limits::untrusted()).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[derive(Save)]
struct Link(Option<Box<Link>>);

fn chain(links: usize) -> File {
    File::of(&Link(None)).with_blocks([Block::new().numbers(0, 1, &[vec![1; links - 1], vec![0]].concat())])
}

#[test]
fn depth_is_limited_as_a_load_limits_it() {
    assert!(read_fully(&chain(256), Limits::default()).is_ok());
    assert_eq!(read_fully(&chain(257), Limits::default()).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn depth_takes_no_stack() {
    let text = read_fully(&chain(20_000), Limits::default().max_depth(u32::MAX)).unwrap();
    assert_eq!(text.matches("Link(").count(), 20_000);
}

#[test]
fn a_container_that_holds_only_itself_is_refused() {
    // The root is shape 32, which is a tuple of one element: shape 32.
    let endless = File::new(vec![32, 4, 1, 32], Block::new());
    assert_eq!(read_fully(&endless, Limits::default()).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn a_value_that_is_held_counts_against_the_memory_limit() {
    const LIMIT: u64 = 6 << 20;
    let bytes = savegame::to_bytes(&vec![0u8; 200_000]).unwrap();
    let save = SaveFile::from_bytes(bytes, Limits::default().max_memory(LIMIT)).unwrap();
    let (whole, usage) = measure(|| save.get("").map(drop));
    assert_eq!(whole.unwrap_err().kind(), ErrorKind::LimitExceeded);
    assert!(usage.peak <= LIMIT, "{}", usage.peak);
    assert!(save.get("[199999]").unwrap().is_some());
}

#[test]
fn no_changed_byte_causes_a_panic() {
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(8), [0; 2]);
    for sound in [File::of(&world()), File::of(&house("cellar"))] {
        let original = SaveFile::from_bytes(sound.to_bytes(), Limits::default()).unwrap();
        for _ in 0..600 {
            let mut file = sound.clone();
            let payload = &mut file.frames[random.usize(..2)].payload;
            let at = random.usize(..payload.len());
            payload[at] = if random.bool() { random.u8(..) } else { payload[at].wrapping_add(1) };
            let limits = Limits::untrusted().max_memory(1 << 20);
            let compared =
                SaveFile::from_bytes(file.to_bytes(), limits).and_then(|save| save.diff(&original, usize::MAX));
            let is_read = read_fully(&file, limits).is_ok();
            assert!(
                compared.is_ok() || !is_read || compared.is_err_and(|error| error.kind() == ErrorKind::InvalidValue)
            );
            outcomes[usize::from(is_read)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 150), "{outcomes:?}");
}
