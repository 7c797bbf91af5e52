//! Values that do not fit today's type, or cannot be saved as they are.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::num::NonZeroU8;
use std::rc::{Rc, Weak};
use std::sync::Mutex;

use arrayvec::ArrayVec;
use savegame::{Arena, Load, LoadContext, Loader, Result, Save, Stage, to_bytes};

use crate::{follow, load};

#[derive(Save, Load)]
struct Field<T>(T);

#[test]
fn a_value_outside_todays_type() {
    #[derive(Load)]
    struct Narrowed(#[until(2, ty = u16)] u8);
    #[derive(Load)]
    struct Clamped(#[until(2, ty = u16, convert = |old| old.min(255) as u8)] u8);
    #[derive(Load)]
    struct AtLeastOne(#[until(2, ty = u8, convert = |old| NonZeroU8::new(old).unwrap_or(NonZeroU8::MIN))] NonZeroU8);
    #[derive(Load)]
    struct Cut(#[until(2, ty = Vec<u8>, convert = |old| old.into_iter().take(2).collect())] ArrayVec<u8, 2>);
    let (large, zero, long) = (&Field(300u16), &Field(0u8), &Field(vec![1u8, 2, 3]));
    let clamped =
        follow("to choose another value, write `convert = |old| ...`", load::<Narrowed>(large), load::<Clamped>(large));
    let one = follow(
        "if older saves have zeros here, write `#[until(N, ty = u8, convert = |old| ...)]` on the field",
        load::<Field<NonZeroU8>>(zero),
        load::<AtLeastOne>(zero),
    );
    let small = || load::<Field<ArrayVec<u8, 2>>>(long);
    follow("raise the capacity", small(), load::<Field<ArrayVec<u8, 3>>>(long));
    let cut =
        follow("write `#[until(N, ty = Vec<...>, convert = |old| ...)]` on the field", small(), load::<Cut>(long));
    assert_eq!((clamped.0, one.0.get(), &cut.0[..]), (255, 1, &[1, 2][..]));
}

#[test]
fn keys_that_a_change_of_type_makes_equal() {
    #[derive(Save, Load, PartialEq, Eq, PartialOrd, Ord)]
    enum OldOre {
        Iron,
        Steel,
    }
    #[derive(Save, Load, PartialEq, Eq, PartialOrd, Ord)]
    #[removed(2, Steel => Iron)]
    enum Ore {
        Iron,
    }
    impl From<OldOre> for Ore {
        fn from(_: OldOre) -> Self {
            Self::Iron
        }
    }
    #[derive(Load)]
    struct OneByOne(#[until(2, ty = BTreeMap<OldOre, u8>)] BTreeMap<Ore, u8>);
    #[derive(Load)]
    struct Merged(
        #[until(2, ty = BTreeMap<OldOre, u8>, convert = |old| [(Ore::Iron, old.values().sum())].into())]
        BTreeMap<Ore, u8>,
    );
    #[derive(Load)]
    struct Deduplicated(#[until(2, ty = Vec<u8>, convert = BTreeSet::from_iter)] BTreeSet<u8>);
    let stock = &Field(BTreeMap::from([(OldOre::Iron, 1u8), (OldOre::Steel, 2)]));
    type OldStock = BTreeMap<OldOre, u8>;
    #[derive(Load)]
    struct Aliased(
        #[until(2, ty = OldStock)]
        #[save(merge = |total, more| *total += more)]
        BTreeMap<Ore, u8>,
    );
    #[derive(Load)]
    struct Summed(
        #[until(2, ty = BTreeMap<OldOre, u8>)]
        #[save(merge = |total, more| *total += more)]
        BTreeMap<Ore, u8>,
    );
    let summed = follow(
        "write `#[save(merge = |total, more| ...)]` on the map's field to join the values",
        load::<OneByOne>(stock),
        load::<Summed>(stock),
    );
    assert_eq!(summed.0[&Ore::Iron], 3);
    follow(
        "if the old map is behind an alias or inside another container, write `convert = |old| ...`",
        load::<Aliased>(stock),
        load::<Merged>(stock),
    );
    let merged = follow(
        "if a type changed, keep a copy of the old one, and merge them in `#[until(N, ty = OldCollection, convert = |old| ...)]` on the field",
        load::<Field<BTreeMap<Ore, u8>>>(stock),
        load::<Merged>(stock),
    );
    assert_eq!(merged.0[&Ore::Iron], 3);
    let list = &Field(vec![1u8, 1]);
    follow("if a type changed", load::<Field<BTreeSet<u8>>>(list), load::<Deduplicated>(list));
}

#[test]
fn keys_that_differ_only_in_what_is_skipped() {
    #[derive(Save, Load, PartialEq, Eq, Hash)]
    struct Skipping(u8, #[save(skip)] u8);
    follow(
        "save what tells them apart",
        to_bytes(&HashSet::from([Skipping(1, 1), Skipping(1, 2)])),
        load::<HashSet<(u8, u8)>>(&HashSet::from([(1u8, 1u8), (1, 2)])),
    );
}

#[test]
fn a_cell_or_a_lock_that_is_in_use() {
    let (cell, lock) = (RefCell::new(1u8), Mutex::new(1u8));
    let (borrowed, held) = ((cell.borrow_mut(), to_bytes(&cell)).1, (lock.lock(), to_bytes(&lock)).1);
    follow("end the borrow before saving", borrowed, load::<u8>(&cell));
    follow("release it before saving", held, load::<u8>(&lock));
    std::panic::catch_unwind(|| lock.lock().map(|_held| panic!("poisoning the lock")).is_ok()).unwrap_err();
    let poisoned = to_bytes(&lock);
    lock.clear_poison();
    follow("if its value is sound, call `clear_poison` before saving", poisoned, load::<u8>(&lock));
}

#[test]
fn a_cycle_of_shared_objects() {
    #[derive(Save, Load)]
    struct Outside(#[target] Weak<Outside>);
    #[derive(Save, Load)]
    struct Inside(#[target] RefCell<Weak<Inside>>);
    let loaded = follow(
        "make one link of it a `Weak`, an `Option` or a collection inside a `RefCell`, `Mutex` or `RwLock`, with no \
         adapter or helper around it",
        to_bytes(&Rc::new_cyclic(|own| Outside(own.clone()))),
        load::<Rc<Inside>>(&Rc::new_cyclic(|own| Inside(own.clone().into()))),
    );
    assert!(Rc::ptr_eq(&loaded, &loaded.0.borrow().upgrade().unwrap()));
}

#[test]
fn a_cycle_through_an_enum_that_has_lost_its_empty_variant() {
    #[derive(Save)]
    enum Old {
        Idle,
        Follow(#[target] Rc<RefCell<Old>>),
    }
    #[derive(Load)]
    #[removed(2, Idle => _)]
    enum Dropped {
        Follow(#[target] Rc<RefCell<Dropped>>),
    }
    #[derive(Load)]
    #[removed(2, Idle => Wait(0))]
    enum Replaced {
        Wait(u8),
        Follow(#[target] Rc<RefCell<Replaced>>),
    }
    let old = Rc::new(RefCell::new(Old::Idle));
    old.replace(Old::Follow(old.clone()));
    let loaded = follow(
        "if an enum around it has lost its variant without fields, give that a replacement in `#[removed]`",
        load::<Rc<RefCell<Dropped>>>(&old),
        load::<Rc<RefCell<Replaced>>>(&old),
    );
    assert!(matches!(&*loaded.borrow(), Replaced::Follow(leader) if Rc::ptr_eq(leader, &loaded)));
}

#[test]
fn a_hook_that_keeps_a_stand_in() {
    type Shared<T> = Rc<RefCell<T>>;
    #[derive(Save)]
    struct Old(#[target] Option<Shared<Old>>);
    #[derive(Load)]
    #[save(on_load = Self::greet)]
    struct Greeter<const KEEPS: bool>(#[target] Option<Shared<Self>>, #[save(skip)] bool);
    impl<const KEEPS: bool> Greeter<KEEPS> {
        fn greet(&mut self, cx: &mut LoadContext) -> Result<()> {
            let kept = self.0.clone().filter(|_| KEEPS);
            cx.defer::<Shared<Self>>(savegame::Stage::Final, move |world, _| {
                let friend = kept.or_else(|| world.borrow().0.clone());
                friend.iter().for_each(|friend| friend.borrow_mut().1 = true);
                Ok(())
            })
        }
    }
    let old = Rc::new(RefCell::new(Old(None)));
    old.borrow_mut().0 = Some(old.clone());
    let (kept, fetched) = (load::<Shared<Greeter<true>>>(&old), load::<Shared<Greeter<false>>>(&old));
    assert!(follow("get that pointer from the world, in deferred work", kept, fetched).borrow().1);
}

#[cfg(unix)]
#[test]
fn a_path_that_is_not_unicode() {
    use std::ffi::{OsStr, OsString};
    use std::os::unix::ffi::{OsStrExt, OsStringExt};

    struct AsBytes;
    impl savegame::Adapter<OsString> for AsBytes {
        type Saved<'a> = &'a [u8];
        type Loaded = Vec<u8>;

        fn save<'a>(path: &'a OsString, _: &mut savegame::SaveContext) -> Result<&'a [u8]> {
            Ok(path.as_bytes())
        }

        fn load(bytes: Vec<u8>, _: &mut LoadContext) -> Result<OsString> {
            Ok(OsString::from_vec(bytes))
        }
    }
    #[derive(Save, Load)]
    struct Adapted(#[save(with = AsBytes)] OsString);
    let path = OsStr::from_bytes(b"caf\xe9");
    follow("rename it", to_bytes(path), load::<OsString>(OsStr::new("café")));
    let adapted = follow("store its bytes through an adapter", to_bytes(path), load::<Adapted>(&Adapted(path.into())));
    assert_eq!(adapted.0, path);
}

/// Declares a type whose `on_load` is this expression.
macro_rules! hooked {
    ($Type:ident, |$cx:ident| $hook:expr) => {
        #[derive(Save, Load)]
        #[save(on_load = Self::hook)]
        struct $Type;

        impl $Type {
            fn hook(&mut self, $cx: &mut LoadContext) -> Result<()> {
                $hook
            }
        }
    };
}

#[test]
fn a_hook_that_lacks_what_it_needs() {
    hooked!(Needy, |cx| cx.get::<u8>().map(drop));
    let given = Loader::new().context(1u8).from_bytes::<Needy>(&to_bytes(&Needy).unwrap());
    follow("pass one to `Loader::context`", load::<Needy>(&Needy), given);

    hooked!(Deferring, |cx| cx.defer::<String>(Stage::Final, |_, _| Ok(())));
    hooked!(Asking, |cx| if cx.root_is::<String>() { cx.defer::<String>(Stage::Final, |_, _| Ok(())) } else { Ok(()) });
    follow("ask `LoadContext::root_is` first", load::<Deferring>(&Deferring), load::<Asking>(&Deferring));
}

#[test]
fn an_arena_that_cannot_lose_its_elements() {
    hooked!(Doomed, |cx| cx.stage_own_removal::<Doomed>(0));
    let shared = &Vec::from_iter(std::iter::repeat_n(Rc::new(Arena::from_iter([Doomed])), 2));
    let fixed = follow(
        "put it in a `RefCell`, `Mutex` or `RwLock`",
        load::<Vec<Rc<Arena<Doomed>>>>(shared),
        load::<Vec<Rc<RefCell<Arena<Doomed>>>>>(shared),
    );
    assert!(fixed[1].borrow().is_empty());
}
