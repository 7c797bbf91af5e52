//! Sections that are stored through adapters.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use savegame::{Arena, As, Load, Result, Save, Sections, Serde, Targeter, adapter};
use savegame_test_support::assert_mentions;

use crate::{load, one};

/// Another crate's type.
#[derive(serde::Serialize, serde::Deserialize, Clone, Debug, PartialEq)]
struct Key {
    code: u8,
}

fn keys() -> Sections {
    let mut sections = Sections::new();
    sections.insert_through("keys", Key { code: 7 }, adapter!(Serde)).unwrap();
    sections
}

#[test]
fn a_section_is_stored_as_a_field_with_that_adapter_is() -> Result<()> {
    type Nest = BTreeMap<u8, [(Key, Vec<(u8, Ipv4Addr)>); 1]>;
    #[derive(Save)]
    struct Fields {
        #[save(with = As<u32>)]
        host: Ipv4Addr,
        #[save(serde)]
        keys: Key,
        #[save(with = As<String>)]
        motto: String,
        #[save(with = BTreeMap<_, [(Serde, Vec<(_, As<u32>)>); 1]>)]
        nest: Nest,
    }
    let nest = Nest::from([(1, [(Key { code: 2 }, vec![(3, Ipv4Addr::BROADCAST)])])]);
    let mut sections = keys();
    // The first converts only by value, and the second by reference too.
    sections.insert_through("host", Ipv4Addr::LOCALHOST, adapter!(As<u32>))?;
    sections.insert_through("motto", "On".to_owned(), adapter!(As<String>))?;
    sections.insert_through("nest", nest.clone(), adapter!(BTreeMap<_, [(Serde, Vec<(_, As<u32>)>); 1]>))?;
    let fields = Fields { host: Ipv4Addr::LOCALHOST, keys: Key { code: 7 }, motto: "On".to_owned(), nest };
    assert_eq!(savegame::digest(&sections)?, savegame::digest(&fields)?);

    let (loaded, _) = load(&sections, &savegame::to_bytes(&sections)?);
    assert_eq!((loaded.get("host"), loaded.get("keys")), (Some(&fields.host), Some(&fields.keys)));
    assert_eq!((loaded.get("motto"), loaded.get("nest")), (Some(&fields.motto), Some(&fields.nest)));

    let empty = Sections::new();
    let lent = empty.lend().with_through("keys", &fields.keys, adapter!(Serde));
    assert_eq!(savegame::to_bytes(&lent)?, savegame::to_bytes(&keys())?);
    Ok(())
}

#[test]
fn one_saver_tells_two_adapters_of_one_type_apart() -> Result<()> {
    let (mut saver, mut adapted) = (savegame::Saver::new(), Sections::new());
    adapted.insert_through("n", 5u8, adapter!(As<u32>))?;
    saver.to_bytes(&one("n", 5u8))?;
    assert_eq!(saver.to_bytes(&adapted)?, savegame::to_bytes(&one("n", 5u32))?);
    assert_mentions(&adapted.insert("n", 6u8).unwrap_err(), &["stores its `u8` in another way"]);
    Ok(())
}

#[test]
fn references_inside_a_proxy_are_remapped() -> Result<()> {
    #[derive(Clone)]
    struct Aim(Targeter<u8>);
    impl From<Aim> for Targeter<u8> {
        fn from(aim: Aim) -> Self {
            aim.0
        }
    }
    impl From<Targeter<u8>> for Aim {
        fn from(target: Targeter<u8>) -> Self {
            Self(target)
        }
    }
    let (mut world, mut prefab, mut sections) = (Arena::from_iter([1u8, 2]), Arena::new(), Sections::new());
    sections.insert_through("aim", Aim(prefab.insert(9)), adapter!(As<Targeter<u8>>))?;
    world.append(prefab).apply(&mut sections);
    assert_eq!(world[sections.get::<Aim>("aim").unwrap().0], 9);
    Ok(())
}

#[derive(Save, Load)]
#[save(transparent)]
struct Bridged(#[save(serde)] Key);

#[test]
fn a_section_leaves_the_bridge_through_a_proxy_with_a_history() -> Result<()> {
    #[derive(Save, Load)]
    #[until(2, ty = Bridged, convert = |old| Self(old.0.code.into()))]
    struct Code(u32);
    impl From<&Key> for Code {
        fn from(key: &Key) -> Self {
            Self(key.code.into())
        }
    }
    impl From<Code> for Key {
        fn from(code: Code) -> Self {
            Self { code: code.0 as u8 }
        }
    }
    let mut today = Sections::new();
    today.register_through::<Key>("keys", adapter!(As<Code>))?;
    let (loaded, report) = load(&today, &savegame::to_bytes(&keys())?);
    assert_eq!((loaded.get("keys"), report.migrated.len()), (Some(&Key { code: 7 }), 1));
    assert_eq!(load(&today, &savegame::to_bytes(&loaded)?).0.get("keys"), Some(&Key { code: 7 }));
    Ok(())
}

#[test]
fn a_section_sheds_the_wrapper_that_gave_it_an_adapter() -> Result<()> {
    let bytes = savegame::to_bytes(&one("keys", Bridged(Key { code: 8 })))?;
    assert_eq!(load(&keys(), &bytes).0.get("keys"), Some(&Key { code: 8 }));
    Ok(())
}
