//! The options of `Saver` and `Loader`, and using them again.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use savegame::{
    Adapter, Capture, Compression, Error, ErrorKind, Limits, Load, LoadContext, Loader, Progress, Result, Save,
    SaveContext, Saver, Version,
};
use savegame_test_support::assert_mentions;
use savegame_test_support::counting::measure;
use savegame_test_support::raw::{Block, File};

/// Six blocks that compress.
fn large() -> Vec<u64> {
    (0..700_000).map(|n| n % 1000).collect()
}

#[test]
fn the_version_range_includes_both_ends() {
    let mut loader = Loader::new().game("hollow", (1, 2, 3)..=(1, 10, 0));
    let mut load = |version: (u32, u32, u32)| {
        let bytes = Saver::new().game("hollow", version).to_bytes(&7u8).unwrap();
        let (_, report) = loader.from_bytes::<u8>(&bytes).map_err(|error| error.kind())?;
        assert_eq!(report.game_version, Some(Version::from(version)));
        Ok(report.content_changed)
    };
    assert_eq!(load((1, 2, 2)), Err(ErrorKind::TooOld));
    assert_eq!(load((1, 2, 3)), Ok(true));
    assert_eq!(load((1, 9, u32::MAX)), Ok(true));
    assert_eq!(load((1, 10, 0)), Ok(false));
    assert_eq!(load((1, 10, 1)), Err(ErrorKind::TooNew));
}

#[test]
fn a_game_can_start_naming_itself_in_any_release() {
    let unnamed = savegame::to_bytes(&7u8).unwrap();
    let (_, report) = Loader::new().game("hollow", 2..=3).from_bytes::<u8>(&unnamed).unwrap();
    assert_eq!((report.game_version, report.content_changed), (None, true));
    assert_eq!(savegame::from_bytes::<u8>(&Saver::new().game("hollow", 3).to_bytes(&7u8).unwrap()).unwrap(), 7);
}

#[test]
fn another_games_save_is_named_as_that_whatever_its_version_and_types() {
    let bytes = Saver::new().game("other", 99).to_bytes("text").unwrap();
    assert_eq!(Loader::new().game("hollow", 1..=2).from_bytes::<u8>(&bytes).unwrap_err().kind(), ErrorKind::WrongGame);
}

#[test]
fn metadata_loads_through_its_history() {
    #[derive(Save)]
    struct Old {
        minutes: u16,
    }
    #[derive(Load, PartialEq, Debug)]
    struct Summary {
        #[until(2, name = "minutes", ty = u16, convert = |minutes| u32::from(minutes) * 60)]
        seconds: u32,
    }

    let header = |saver: &mut Saver| Loader::new().header_from_bytes(&saver.to_bytes(&7u8).unwrap()).unwrap();
    let mut saver = Saver::new();
    assert_eq!(header(&mut saver).metadata::<Summary>().unwrap(), None);
    for minutes in [2, 3] {
        saver.set_metadata(&Old { minutes }).unwrap();
        assert_eq!(header(&mut saver).metadata().unwrap(), Some(Summary { seconds: u32::from(minutes) * 60 }));
    }
    assert_mentions(&header(&mut saver).metadata::<String>().unwrap_err(), &["in the metadata", "`Old`"]);
    assert_eq!(saver.digest(&7u8).unwrap(), savegame::digest(&7u8).unwrap());
}

#[test]
fn metadata_is_held_to_the_loaders_limits() {
    let bomb = File::of(&vec![0u8]).with_blocks([Block::new().numbers(0, 4, &[1 << 28]).constant(1, 1, 1 << 28, 0)]);
    let bytes = File::of(&7u8).with_section(4, &bomb.to_bytes()).to_bytes();
    let header = Loader::new().limits(Limits::untrusted()).header_from_bytes(&bytes).unwrap();
    assert_eq!(header.metadata::<Vec<u8>>().unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn a_header_is_read_without_the_rest_whoever_wrote_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut saver = Saver::new().game("other", 9).compression(Compression::None).packing(false);
    saver.set_metadata("Sunken Keep").unwrap();
    let mut bytes = saver.to_bytes(&vec![1u8; 1 << 20]).unwrap();
    bytes[500..].fill(0);
    std::fs::write(&file, &bytes).unwrap();

    let loader = Loader::new().game("hollow", 1..=2);
    let (header, usage) = measure(|| loader.header(&file).unwrap());
    assert!(usage.peak < 1000, "{usage:?}");
    assert_eq!((header.game(), header.game_version()), (Some("other"), Some(9.into())));
    assert_eq!(header.metadata::<String>().unwrap().unwrap(), "Sunken Keep");

    let end = File { frames: Vec::new(), ..File::parse(&saver.to_bytes(&()).unwrap()) }.to_bytes().len();
    for len in 0..=end {
        std::fs::write(&file, &bytes[..len]).unwrap();
        assert_eq!(loader.header(&file).err().map(|error| error.kind()), (len < end).then_some(ErrorKind::Damaged));
    }
}

#[test]
fn unknown_header_sections_with_even_tags_are_skipped() {
    let named = File::parse(&Saver::new().game("hollow", 2).to_bytes(&7u8).unwrap());
    let bytes = named.with_section(100, b"later").with_section(1 << 40, b"").to_bytes();
    let (value, report) = Loader::new().game("hollow", 1..=2).from_bytes::<u8>(&bytes).unwrap();
    assert_eq!((value, report.game_version), (7, Some(2.into())));
}

type Log = Arc<Mutex<Vec<Progress>>>;

/// Logs each call, and cancels at the one with this number.
fn watcher(cancel_at: usize) -> (Log, impl FnMut(Progress) -> ControlFlow<()> + Send + 'static) {
    let log = Log::default();
    (Arc::clone(&log), move |progress| {
        let mut log = log.lock().unwrap();
        log.push(progress);
        if log.len() == cancel_at { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}

#[test]
fn progress_rises_to_the_total() {
    const TOTAL: u64 = 4 + 8 * 700_000;
    let (value, mut capture) = (large(), Capture::new());
    let [(saving, on_save), (writing, on_write), (loading, on_load)] = [0; 3].map(watcher);
    let bytes = Saver::new().threads(3).progress(on_save).to_bytes(&value).unwrap();
    Saver::new().capture(&value, &mut capture).unwrap();
    Saver::new().progress(on_write).capture_to_bytes(&capture).unwrap();
    Loader::new().threads(3).progress(on_load).from_bytes::<Vec<u64>>(&bytes).unwrap();
    for (log, first_total) in [(saving, None), (writing, Some(TOTAL)), (loading, Some(TOTAL))] {
        let log = log.lock().unwrap();
        assert!(log.len() >= 5 && log.is_sorted_by(|a, b| a.done < b.done), "{log:?}");
        assert_eq!(
            (log[0].total, log[log.len() - 1].done, log[log.len() - 1].total),
            (first_total, TOTAL, Some(TOTAL))
        );
    }
}

#[test]
fn cancelling_at_any_call_keeps_the_old_file_and_the_next_try_works() {
    let folder = tempfile::tempdir().unwrap();
    let (path, value) = (folder.path().join("world.sav"), large());
    let saver = |threads| Saver::new().packing(false).threads(threads);
    let bytes = saver(1).to_bytes(&value).unwrap();
    let calls = File::parse(&bytes).blocks().count();
    for (threads, cancel_at) in [1, 3].into_iter().flat_map(|threads| [1, 3, calls].map(|call| (threads, call))) {
        savegame::save(&path, "old").unwrap();
        let (log, callback) = watcher(cancel_at);
        let mut saver = saver(threads).progress(callback);
        assert_eq!(saver.save(&path, &value).unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!(log.lock().unwrap().len(), cancel_at);
        assert_eq!(savegame::load::<String>(&path).unwrap(), "old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        assert!(saver.to_bytes(&value).unwrap() == bytes);

        let mut loader = Loader::new().threads(threads).progress(watcher(cancel_at).1);
        assert_eq!(loader.from_bytes::<Vec<u64>>(&bytes).unwrap_err().kind(), ErrorKind::Cancelled);
        assert!(loader.from_bytes::<Vec<u64>>(&bytes).unwrap().0 == value);
    }
}

#[derive(Clone, Copy)]
enum Trouble {
    None,
    Fail,
    Panic,
}

impl Trouble {
    fn strike(self, value: u8) -> Result<u8> {
        match self {
            Self::None => Ok(value),
            Self::Fail => Err(Error::custom("trouble")),
            Self::Panic => std::panic::resume_unwind(Box::new("trouble")),
        }
    }
}

impl Adapter<u8> for Trouble {
    type Saved<'a> = u8;
    type Loaded = u8;

    fn save(value: &u8, cx: &mut SaveContext) -> Result<u8> {
        cx.get::<Self>()?.strike(*value)
    }

    fn load(value: u8, cx: &mut LoadContext) -> Result<u8> {
        cx.get::<Self>()?.strike(value)
    }
}

/// The trouble comes with blocks before it and after it.
#[derive(Save, Load, PartialEq)]
struct Troubled(Vec<u64>, String, #[save(with = Trouble)] u8, Vec<u64>);

#[test]
fn a_saver_and_a_loader_work_again_after_an_error_or_a_panic() {
    let value = Troubled(large(), "left over".into(), 7, large());
    let saver = |threads| Saver::new().packing(false).threads(threads).context(Trouble::None);
    let bytes = saver(1).to_bytes(&value).unwrap();
    for (threads, trouble) in [(1, Trouble::Fail), (1, Trouble::Panic), (3, Trouble::Fail), (3, Trouble::Panic)] {
        let (mut saver, mut loader) =
            (saver(threads).context(trouble), Loader::new().threads(threads).context(trouble));
        let outcomes = [
            catch_unwind(AssertUnwindSafe(|| saver.to_bytes(&value).map(drop))),
            catch_unwind(AssertUnwindSafe(|| loader.from_bytes::<Troubled>(&bytes).map(drop))),
        ];
        for outcome in outcomes {
            let message = outcome.ok().map(|result| result.unwrap_err().to_string());
            assert_eq!(message.as_deref(), matches!(trouble, Trouble::Fail).then_some("2: trouble"));
        }
        *saver.context_mut().unwrap() = Trouble::None;
        *loader.context_mut().unwrap() = Trouble::None;
        assert!(saver.to_bytes(&value).unwrap() == bytes);
        assert!(loader.from_bytes::<Troubled>(&bytes).unwrap().0 == value);
    }
}

#[test]
fn damage_that_a_worker_finds_is_reported_and_the_loader_works_again() {
    let bytes = Saver::new().packing(false).to_bytes(&large()).unwrap();
    let mut loader = Loader::new().threads(3);
    for block in 1..5 {
        let mut file = File::parse(&bytes);
        file.frames.iter_mut().filter(|frame| frame.is_block()).nth(block).unwrap().payload.truncate(20);
        assert_eq!(loader.from_bytes::<Vec<u64>>(&file.to_bytes()).unwrap_err().kind(), ErrorKind::Damaged);
    }
    assert!(loader.from_bytes::<Vec<u64>>(&bytes).unwrap().0 == large());
}

#[test]
fn one_saver_and_one_loader_serve_several_types_in_turn() {
    fn pass<T: Save + Load + PartialEq>(saver: &mut Saver, loader: &mut Loader, value: T) {
        let bytes = saver.to_bytes(&value).unwrap();
        assert!(bytes == savegame::to_bytes(&value).unwrap() && loader.from_bytes::<T>(&bytes).unwrap().0 == value);
    }
    let (saver, loader) = (&mut Saver::new(), &mut Loader::new());
    for round in 1..4 {
        pass(saver, loader, (vec!["é".to_owned(); 100 / round], 7u8, -1i64));
        pass(saver, loader, (0..1000 * round as u64).collect::<Vec<_>>());
        pass(saver, loader, ());
        pass(saver, loader, ([3u8; 37], "text".to_owned()));
    }
}

#[test]
fn every_compression_level_loads_and_higher_ones_are_smaller() {
    let mut rng = fastrand::Rng::with_seed(1);
    let words = ["iron", "copper", "plate", "gear", "cable", "belt"];
    let text: String = (0..5000).map(|_| rng.choice(words).unwrap()).collect();
    let size = |compression| {
        let bytes = Saver::new().compression(compression).to_bytes(&text).unwrap();
        assert!(savegame::from_bytes::<String>(&bytes).unwrap() == text);
        bytes.len()
    };
    let sizes = [Compression::None, Compression::Zstd(-5), Compression::default(), Compression::Zstd(19)].map(size);
    assert!(sizes.is_sorted_by(|a, b| a > b), "{sizes:?}");
    assert_eq!(size(Compression::Zstd(i32::MAX)), size(Compression::Zstd(22)));
    assert!(size(Compression::Zstd(i32::MIN)) <= sizes[0] && size(Compression::Zstd(0)) < sizes[0]);
}

#[test]
fn what_does_not_compress_is_stored_as_it_is() {
    let mut noise = vec![0; 100_000];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let bytes = savegame::to_bytes(&noise).unwrap();
    assert!(bytes.len() < noise.len() + 100 && !File::parse(&bytes).last_block().is_compressed());
}

#[test]
fn to_slice_needs_exactly_the_saves_size() {
    let (mut saver, value) = (Saver::new().game("hollow", 1), (vec![1u16, 2, 3], "text"));
    let bytes = saver.to_bytes(&value).unwrap();
    for len in 0..bytes.len() {
        assert_eq!(saver.to_slice(&value, &mut vec![0; len]).unwrap_err().kind(), ErrorKind::BufferTooSmall);
    }
    for spare in [0, 3] {
        let mut buffer = vec![0xee; bytes.len() + spare];
        assert_eq!(saver.to_slice(&value, &mut buffer).unwrap(), bytes.len());
        assert_eq!(buffer, [bytes.clone(), vec![0xee; spare]].concat());
    }
}

#[test]
fn a_failed_capture_cannot_be_written() {
    let (mut saver, mut capture) = (Saver::new().context(Trouble::Fail), Capture::new());
    saver.capture(&7u8, &mut capture).unwrap();
    saver.capture(&Troubled(Vec::new(), String::new(), 0, Vec::new()), &mut capture).unwrap_err();
    assert_eq!(saver.capture_to_bytes(&capture).unwrap_err().kind(), ErrorKind::Unsavable);
}
