//! Borrowed values for one call's adapters and hooks.

use std::collections::HashSet;
use std::rc::Rc;

use savegame::content::Content;
use savegame::hecs_0_11::{Mode, Registry};
use savegame::regions::{Store, Xy};
use savegame::slots::{Details, Slots};
use savegame::{Adapter, Capture, Error, Lending, Load, LoadContext, Loader, Result, Save, SaveContext, Saver, Stage};
use savegame_test_support::assert_mentions;

/// It is not `Send`.
struct Names(Vec<Rc<str>>);

fn names(names: &[&str]) -> Names {
    Names(names.iter().map(|&name| name.into()).collect())
}

struct ByName;

impl Adapter<usize> for ByName {
    type Saved<'a> = String;
    type Loaded = String;

    fn save(index: &usize, cx: &mut SaveContext) -> Result<String> {
        Ok(cx.lent::<Names>()?.0[*index].to_string())
    }

    fn load(name: String, cx: &mut LoadContext) -> Result<usize> {
        cx.lent::<Names>()?.0.iter().position(|known| **known == name).ok_or_else(|| Error::custom("no such name"))
    }
}

#[derive(Save, Load, Debug, PartialEq, Eq, Hash)]
struct Race(#[save(with = ByName)] usize);

/// An elf is `Race(0)` under the first, and `Race(1)` under the second.
fn then_and_now() -> [Names; 2] {
    [names(&["elf", "orc"]), names(&["orc", "elf"])]
}

#[test]
fn every_call_of_a_saver_and_a_loader_takes_them() -> Result<()> {
    let ([then, now], folder) = (then_and_now(), tempfile::tempdir()?);
    // Keys are saved on trial, and a long list in batches.
    let world = (HashSet::from([Race(0)]), Vec::from_iter((0..300).map(|_| Race(1))));
    let (mut saver, mut capture, mut buffer, path) = (Saver::new(), Capture::new(), [0; 999], folder.path().join("a"));
    let bytes = saver.lend(&then).to_bytes(&world)?;
    saver.lend(&then).save(&path, &world)?;
    saver.lend(&then).capture(&world, &mut capture)?;
    let len = saver.lend(&then).to_slice(&world, &mut buffer)?;
    assert_eq!([&std::fs::read(&path)?, &saver.capture_to_bytes(&capture)?, &buffer[..len]], [&bytes; 3]);

    let (loaded, _) = Loader::new().lend(&now).load::<(HashSet<Race>, Vec<Race>)>(&path)?;
    assert_eq!((&loaded.0, &loaded.1[299]), (&HashSet::from([Race(1)]), &Race(0)));
    assert_eq!(saver.lend(&now).digest(&loaded)?, saver.lend(&then).digest(&world)?);
    Ok(())
}

#[test]
fn a_loan_ends_with_its_call_and_leaves_both_send() -> Result<()> {
    let ([then, _], mut saver, mut loader) = (then_and_now(), Saver::new(), Loader::new());
    let bytes = saver.lend(&then).to_bytes(&Race(0))?;
    loader.lend(&then).from_bytes::<Race>(&bytes)?;
    let later = std::thread::spawn(move || (saver.to_bytes(&Race(0)), loader.from_bytes::<Race>(&bytes)));
    let (saved, loaded) = later.join().unwrap();
    assert_mentions(&saved.unwrap_err(), &["Names` was lent", "Saver::lend"]);
    assert_mentions(&loaded.unwrap_err(), &["Names` was lent", "Loader::lend"]);
    assert_mentions(&Saver::new().lend(&Rc::new(then)).to_bytes(&Race(0)).unwrap_err(), &["only `alloc::rc::Rc<"]);
    Ok(())
}

#[test]
fn a_save_context_can_go_to_another_thread_and_its_loans_cannot() -> Result<()> {
    struct WhereLent;
    impl Adapter<[bool; 2]> for WhereLent {
        type Saved<'a> = [bool; 2];
        type Loaded = [bool; 2];

        fn save(_: &[bool; 2], cx: &mut SaveContext) -> Result<[bool; 2]> {
            let is_lent = |cx: &mut SaveContext| cx.lent::<Rc<u8>>().is_ok();
            Ok([is_lent(cx), std::thread::scope(|scope| scope.spawn(move || is_lent(cx)).join().unwrap())])
        }

        fn load(seen: [bool; 2], _: &mut LoadContext) -> Result<[bool; 2]> {
            Ok(seen)
        }
    }
    #[derive(Save, Load)]
    struct Seen(#[save(with = WhereLent)] [bool; 2]);
    let bytes = Saver::new().lend(&Rc::new(1u8)).to_bytes(&Seen([false; 2]))?;
    assert_eq!(savegame::from_bytes::<Seen>(&bytes)?.0, [true, false]);
    Ok(())
}

#[test]
fn the_last_of_each_type_counts_wherever_it_was_lent() -> Result<()> {
    let [then, now] = then_and_now();
    let elf = Saver::new().lend(&then).to_bytes(&Race(0))?;
    assert_eq!(Saver::new().lend(&then).lend(&5u8).lend(&now).to_bytes(&Race(1))?, elf);
    assert_eq!(Saver::new().lend(&5u8).to_bytes(&Box::new(Lending::to(&Race(1)).lend(&now)))?, elf);
    Ok(())
}

#[test]
fn hooks_deferred_work_and_content_migrations_see_them() -> Result<()> {
    #[derive(Save, Load)]
    #[save(on_load = Self::note)]
    struct Log(Vec<u8>);
    impl Log {
        fn add(&mut self, cx: &mut LoadContext) -> Result<()> {
            self.0.push(*cx.lent::<u8>()? + cx.lent::<Names>()?.0.len() as u8);
            Ok(())
        }

        fn note(&mut self, cx: &mut LoadContext) -> Result<()> {
            cx.defer(Stage::Final, Self::add)?;
            self.add(cx)
        }
    }
    let mut content = Content::builder();
    content.add_mod("base", 1).add_migration("base", "1", Log::add).on_changed(|log, _, cx| Log::add(log, cx));
    let (mut loader, bytes) = (Loader::new().content(&content.build()?), savegame::to_bytes(&Log(Vec::new()))?);
    assert_eq!(loader.lend(&5u8).lend(&names(&["elf"])).from_bytes::<Log>(&bytes)?.0.0, [6; 4]);
    Ok(())
}

#[test]
fn the_adapters_of_a_legacy_type_see_them() -> Result<()> {
    let mut loader = Loader::new().legacy(|bytes| String::from_utf8_lossy(bytes).parse().map(Race));
    assert_eq!(loader.lend(&names(&["elf", "orc"])).from_bytes::<Race>(b"1")?.0, Race(1));
    Ok(())
}

#[test]
fn slots_take_them_also_for_a_backup() -> Result<()> {
    let ([then, now], folder) = (then_and_now(), tempfile::tempdir()?);
    let mut slots = Slots::open(folder.path())?;
    slots.save("a", &Lending::to(&Race(0)).lend(&then), Details::new())?;
    slots.start_save("a", &Lending::to(&Race(1)).lend(&then), Details::new())?.wait()?;
    let loaded = slots.lend(&now).load::<Race>("a")?;
    assert_eq!(loaded.value, Race(0));

    std::fs::write(loaded.slot.path(), [0; 99])?;
    let loaded = slots.lend(&now).load::<Race>("a")?;
    assert_eq!((loaded.value, loaded.recovered.is_some()), (Race(1), true));
    Ok(())
}

#[test]
fn a_store_and_its_transactions_take_them() -> Result<()> {
    let ([then, now], folder) = (then_and_now(), tempfile::tempdir()?);
    let store = Store::open(folder.path(), Xy::new())?;
    store.save((0, 0), 1, &Lending::to(&Race(0)).lend(&then))?;
    assert_eq!(store.lend(&now).load((0, 0), 1)?, Some(Race(1)));
    assert_eq!(store.lend(&now).load_with::<Race>(&mut Loader::new(), (0, 0), 1)?.unwrap().0, Race(1));
    let unsaved = store.transaction(|tx| {
        tx.save((0, 0), 2, &Lending::to(&Race(1)).lend(&then))?;
        tx.lend(&now).load((0, 0), 2)
    });
    assert_eq!(unsaved?, Some(Race(0)));
    Ok(())
}

#[test]
fn a_hecs_world_takes_them() -> Result<()> {
    let ([then, now], folder) = (then_and_now(), tempfile::tempdir()?);
    let (mut registry, mut world, mut slots) = (Registry::new(), hecs::World::new(), Slots::open(folder.path())?);
    registry.save_component::<Race>("race")?;
    world.spawn((Race(0),));
    let bytes = Saver::new().lend(&then).to_bytes(&registry.snapshot(&world))?;
    slots.save("a", &Lending::to(&registry.snapshot(&world)).lend(&then), Details::new())?;

    registry.lend(&now).load(&mut world, Mode::Replace, &mut Loader::new(), &bytes)?;
    registry.lend(&now).load_slot(&mut world, Mode::Beside, &mut slots, "a")?;
    assert_eq!(world.query_mut::<&Race>().into_iter().collect::<Vec<_>>(), [&Race(1); 2]);
    Ok(())
}
