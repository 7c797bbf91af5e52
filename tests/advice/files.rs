//! Whole files, and the settings of savers and loaders.

use savegame::inspect::{Determinism, SaveFile};
use savegame::slots::{Details, Slots};
use savegame::{Arena, Capture, Limits, Load, Loader, Save, Saver, Targeter, from_bytes, to_bytes};

use crate::{follow, load};

#[test]
fn a_file_that_was_altered() {
    let bytes = to_bytes(&7u8).unwrap();
    let (intact, altered) = (|| from_bytes::<u8>(&bytes), |bytes: &[u8]| from_bytes::<u8>(bytes));
    follow("restore it from a backup", altered(&bytes[..bytes.len() - 1]), intact());
    let without_returns: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != b'\r').collect();
    follow("copy saves as binary, and mark them `binary` in .gitattributes", altered(&without_returns), intact());
    follow("copy saves as binary", altered(String::from_utf8_lossy(&bytes).as_bytes()), intact());
    let mut legacy = Loader::new().legacy(|bytes| serde_json::from_slice::<u8>(bytes));
    let parsed = legacy.from_bytes::<u8>(b"       7");
    let advice =
        follow("for a game's earlier format, give the `Loader` a `legacy` parser", altered(b"       7"), parsed);
    assert_eq!(advice.0, 7);
}

#[test]
fn a_save_from_another_release() {
    let saved_by = |version: u32| Saver::new().game("hollow", version).to_bytes(&7u8).unwrap();
    let loader = |oldest: u32, current| Loader::new().game("hollow", oldest..=current);
    let (first, second) = (&saved_by(1), &saved_by(2));
    follow("update the game", loader(1, 1).from_bytes::<u8>(second), loader(1, 2).from_bytes::<u8>(second));
    let stepped = loader(1, 2).from_bytes::<u8>(first).and_then(|_| loader(2, 3).from_bytes::<u8>(second));
    follow("load and save it with an earlier release first", loader(2, 3).from_bytes::<u8>(first), stepped);

    let save_with = |version: u32| {
        let folder = tempfile::tempdir()?;
        let mut slots = Slots::open(folder.path())?.saver(Saver::new().game("hollow", version)).loader(loader(1, 2));
        slots.save("one", &7u8, Details::new()).and_then(|_| slots.load::<u8>("one"))
    };
    follow("give `Saver::game` and `Loader::game` the same name and current version", save_with(3), save_with(2));
}

#[test]
fn a_save_over_a_limit() {
    let bytes = Saver::new().game("hollow", 1).to_bytes(&vec![(1u8, 2u8); 1000]).unwrap();
    let within = |limits| Loader::new().limits(limits).from_bytes::<Vec<(u8, u8)>>(&bytes);
    type Setter = fn(Limits, u64) -> Limits;
    let low = |set: Setter| within(set(Limits::default(), 2));
    let raised = |set: Setter| within(set(set(Limits::default(), 2), 1 << 24));
    follow("if this save is trusted, raise `Limits::max_bytes`", low(Limits::max_bytes), raised(Limits::max_bytes));
    follow("if this save is trusted, raise `Limits::max_memory`", low(Limits::max_memory), raised(Limits::max_memory));
    follow("if this save is trusted, raise `Limits::max_header`", low(Limits::max_header), raised(Limits::max_header));
    follow("if this save is trusted, raise `Limits::max_schema`", low(Limits::max_schema), raised(Limits::max_schema));

    let units = to_bytes(&vec![(); 300_000]).unwrap();
    let inspect = |memory| SaveFile::from_bytes(&*units, Limits::default().max_memory(memory))?.get("");
    follow("if it is trusted, raise `Limits::max_memory`", inspect(1 << 17), inspect(1 << 30));
}

#[test]
fn a_chain_that_nests_too_deeply() {
    #[derive(Save, Load)]
    struct Boxed(Option<Box<Boxed>>);
    #[derive(Save, Load)]
    struct Linked(#[target] Targeter<Linked>);
    let (boxed, mut linked) = ((0..300).fold(Boxed(None), |next, _| Boxed(Some(next.into()))), Arena::new());
    (0..300).fold(Targeter::NULL, |next, _| linked.insert(Linked(next)));
    follow("link long chains with `Targeter`s into an `Arena`", to_bytes(&boxed), load::<Arena<Linked>>(&linked));
    let limits = Limits::default().max_depth(301);
    let deeper = Saver::new().limits(limits).to_bytes(&boxed);
    let deeper = deeper.and_then(|bytes| Loader::new().limits(limits).from_bytes::<Boxed>(&bytes));
    follow("raise `Limits::max_depth`", to_bytes(&boxed), deeper);
}

#[test]
fn a_call_with_nothing_to_work_on() {
    let (mut saver, mut capture) = (Saver::new(), Capture::new());
    follow("give it a larger buffer", saver.to_slice(&7u8, &mut [0; 8]), saver.to_slice(&7u8, &mut [0; 256]));
    let empty = saver.capture_to_bytes(&capture);
    saver.capture(&7u8, &mut capture).unwrap();
    follow("fill it with `Saver::capture` first", empty, saver.capture_to_bytes(&capture));

    let run = |ticks, every| {
        let run = || Determinism::new().ticks(ticks).reload_every(every).assert(|| 0u8, |_, _| ());
        std::panic::catch_unwind(run).map_err(|panic| *panic.downcast::<&str>().unwrap())
    };
    follow("raise `ticks` or lower `reload_every`", run(5, 10), run(20, 10));
    follow("raise `ticks` or lower `reload_every`", run(5, 10), run(5, 2));
}
