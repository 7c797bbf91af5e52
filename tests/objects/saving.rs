//! What a save of objects holds, and how it ages.

use savegame::objects::{Objects, Place, Region, SafeRef};
use savegame::{Arena, ErrorKind, Load, Save, Targeter, to_bytes};
use savegame_test_support::{assert_mentions, refusal, reload};

use crate::game::Spot::{Hand, Tile};
use crate::game::*;

#[test]
fn equal_states_give_equal_bytes_whatever_led_to_them() {
    let mut direct = world();
    put(&mut direct, stack("coin", 3), Tile(1));
    put(&mut direct, item("ring"), Tile(12));

    let mut winding = world();
    let litter = put(&mut winding, item("litter"), Tile(25));
    put(&mut winding, item("ring"), Tile(12));
    winding.destroy(litter).unwrap();
    let coins = put(&mut winding, stack("coin", 5), Tile(1));
    drop(winding.split(coins, 2).unwrap());
    winding.spawn_temporary(item("preview"));
    assert_eq!(to_bytes(&winding).unwrap(), to_bytes(&direct).unwrap());
}

#[test]
fn saving_refuses_to_lose_a_detached_object() {
    let mut items = world();
    let held = items.spawn(item("ring"));
    let error = to_bytes(&items).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsavable);
    assert_mentions(&error, &["detached", "place or drop"]);
    drop(held);
    assert_eq!(to_bytes(&items).unwrap(), to_bytes(&world()).unwrap());
}

#[test]
fn objects_can_be_saved_from_another_thread() {
    let mut items = world();
    put(&mut items, item("ring"), Hand);
    let loaded: Items = std::thread::scope(|scope| scope.spawn(|| reload(&items)).join().unwrap());
    assert_eq!(names(loaded.iter()), ["ring"]);
}

#[test]
fn objects_migrate_whenever_their_region_loads() {
    #[derive(Save, Load)]
    struct Newer {
        #[until(2, name = "name")]
        label: String,
        #[until(2, ty = u32)]
        count: u64,
        #[since(2, default = count * 10)]
        weight: u32,
        #[target]
        opens: SafeRef<Newer>,
    }

    let (mut items, mut files) = (world(), Files::default());
    let far = put_tracked(&mut items, stack("anvil", 2), Tile(0));
    put(&mut items, Item { opens: far, ..item("map") }, Hand);
    files.unload(&mut items, 0);

    let mut newer: Objects<Newer, Spot> = reload(&items);
    newer.load(savegame::from_bytes(&files.0[&0]).unwrap()).unwrap();
    let (_, map) = newer.at(&Hand).next().unwrap();
    let anvil = &newer[map.opens];
    assert_eq!((map.weight, &*anvil.label, anvil.count, anvil.weight), (10, "anvil", 2, 20));
}

#[test]
fn a_place_that_has_changed_region_is_an_error() {
    #[derive(Load, Clone, PartialEq, Eq, PartialOrd, Ord)]
    enum Finer {
        Hand,
        Tile(i32),
    }

    impl Place for Finer {
        type Region = i32;

        fn region(&self) -> Option<i32> {
            if let Self::Tile(x) = self { Some(x / 5) } else { None }
        }
    }

    let mut items = world();
    put(&mut items, item("ring"), Tile(7));
    assert_mentions(
        &refusal::<Objects<Item, Finer>>(&items),
        &["loaded[0].region.piles[0].place", "Some(0)", "Some(1)"],
    );
    let error = items.unload(&0, |region| Ok(refusal::<Region<Item, Finer>>(region))).unwrap();
    assert_eq!((error.kind(), error.path()), (ErrorKind::InvalidValue, "piles[0].place"));
}

#[test]
fn targeters_in_objects_and_places_are_remapped() {
    #[derive(Save, Load, Clone, PartialEq, Eq, PartialOrd, Ord)]
    struct Carried(#[target] Targeter<u8>);

    impl Place for Carried {
        type Region = ();

        fn region(&self) -> Option<()> {
            None
        }
    }

    let mut pasted = Arena::new();
    let owners = [pasted.insert(1), pasted.insert(2)];
    let mut tags = Objects::new();
    for owner in owners {
        let tag = tags.spawn(owner);
        tags.place(tag, Carried(owner)).unwrap();
    }
    let remap = Arena::from_iter([0]).append(pasted);
    remap.apply(&mut tags);
    for owner in owners.map(|owner| remap.get(owner).unwrap()) {
        assert!(tags.at(&Carried(owner)).map(|(_, tag)| *tag).eq([owner]));
    }
}

#[test]
fn loading_the_wrong_file_suggests_no_attribute_on_the_librarys_types() {
    let errors = [
        (refusal::<Items>(&Region::<Item, Spot>::new(0)), "load it as an `objects::Region`"),
        (refusal::<Region<Item, Spot>>(&world()), "load it as `Objects`"),
        (refusal::<Items>(&item("ring")), "the type that was saved"),
        (refusal::<Items>(&Hand), "the type that was saved"),
        (refusal::<Items>(&1u8), "the type that was saved"),
    ];
    for (error, fix) in errors {
        assert_mentions(&error, &[fix]);
        assert!(!error.to_string().contains("#["), "{error}");
    }
}
