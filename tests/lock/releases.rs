//! One game, in each state that a test needs it in.

#![allow(dead_code)]

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::{Rc, Weak};
use std::time::Duration;

use savegame::content::{ContentKind, Id};
use savegame::{Adapter, Arena, As, Load, LoadContext, Result, Save, SaveContext, Sections, Targeter};

macro_rules! newtypes {
    ($($name:ident),*) => {$(
        #[derive(Save, Load)]
        #[save(transparent)]
        struct $name(f32);
    )*};
}

newtypes!(Meters, Feet);

macro_rules! adapters {
    ($($name:ident),*) => {$(
        struct $name;

        impl Adapter<u8> for $name {
            type Saved<'a> = String;
            type Loaded = String;

            fn save(value: &u8, _: &mut SaveContext) -> Result<String> {
                Ok(value.to_string())
            }

            fn load(text: String, _: &mut LoadContext) -> Result<u8> {
                text.parse().map_err(savegame::Error::custom)
            }
        }
    )*};
}

adapters!(ByName, ByPath);

#[derive(Save, Load)]
enum Class {
    Knight,
    Mage { spell: u8 },
}

struct Item;

impl ContentKind for Item {
    const NAME: &str = "item";
}

/// Each release is a module that defines `Player`, and may shadow `Class`.
macro_rules! releases {
    ($($name:ident { $($items:item)* })*) => {
        $(mod $name {
            #[allow(unused_imports)]
            use super::*;
            $(#[derive(Save, Load)] $items)*
        })*

        pub fn assert_locked(release: &str, path: &str) {
            match release {
                $(stringify!($name) => savegame::assert_locked::<Vec<$name::Player>>(path),)*
                _ => sections(release).assert_locked(path),
            }
        }
    };
}

fn sections(release: &str) -> Sections {
    let mut sections = Sections::new();
    sections.register::<u64>("tick").unwrap();
    match release {
        "sections" => sections.register::<first::Player>("the hero"),
        "sections_added" => sections.register::<added::Player>("the hero"),
        "sections_retyped" => sections.register::<u8>("the hero"),
        _ => sections.register::<first::Player>("hero"),
    }
    .unwrap();
    sections
}

releases! {
    first { pub struct Player { hp: u8, class: Class } }
    added { pub struct Player { hp: u8, class: Class, mana: u8 } }
    dropped { pub struct Player { class: Class } }
    retyped { pub struct Player { hp: u32, class: Class } }
    rearranged {
        pub struct Player { class: Box<Class>, hp: RefCell<u8> }
        enum Class { Thief, Mage { spell: u8 }, Knight }
    }
    variant_dropped {
        pub struct Player { hp: u8, class: Class }
        enum Class { Mage { spell: u8 } }
    }
    variant_removed {
        pub struct Player { hp: u8, class: Class }
        #[removed(2, Knight => Mage { spell: 0 })]
        enum Class { Mage { spell: u8 } }
    }
    variant_changed {
        pub struct Player { hp: u8, class: Class }
        enum Class { Knight, Mage { spell: String } }
    }
    type_renamed {
        pub struct Player { hp: u8, class: Job }
        enum Job { Knight, Mage { spell: u8 } }
    }
    made_a_struct {
        pub struct Player { hp: u8, class: Class }
        struct Class { spell: u8 }
    }
    rewritten {
        pub struct Player { hp: u8, class: Class }
        #[until(2, ty = OldClass, convert = |_| Class { spell: 0 })]
        struct Class { spell: u8 }
        enum OldClass { Knight, Mage { spell: u8 } }
    }
    field_rewritten {
        pub struct Player { hp: u8, #[until(2, ty = OldClass, convert = |_| Class { spell: 0 })] class: Class }
        struct Class { spell: u8 }
        enum OldClass { Knight, Mage { spell: u8 } }
    }
    second {
        #[migrate(2, hp += 1)]
        pub struct Player { #[until(2, ty = u8)] hp: u32, class: Class }
    }
    field_under_two {
        #[migrate(2, hp += 1)]
        pub struct Player { #[until(2, ty = u8)] hp: u32, class: Class, #[since(2)] mana: u8 }
    }
    step_under_two {
        #[migrate(2, hp += 1)]
        #[migrate(2, hp *= 2)]
        pub struct Player { #[until(2, ty = u8)] hp: u32, class: Class }
    }
    migrate_deleted { pub struct Player { #[until(2, ty = u8)] hp: u32, class: Class } }
    until_deleted {
        #[migrate(2, hp += 1)]
        pub struct Player { hp: u32, class: Class }
    }
    retired {
        #[save(oldest = 2)]
        pub struct Player { hp: u32, class: Class }
    }
    meters { pub struct Player { jump: Meters, #[save(with = ByName)] skin: u8 } }
    feet { pub struct Player { jump: Feet, #[save(with = ByName)] skin: u8 } }
    feet_and_a_new_name { pub struct Player { #[until(2, name = "jump")] leap: Feet, #[save(with = ByName)] skin: u8 } }
    by_path { pub struct Player { jump: Meters, #[save(with = ByPath)] skin: u8 } }
    converted {
        pub struct Player {
            #[until(2, ty = Meters, convert = |old| Feet(old.0 / 0.3048))] jump: Feet,
            #[until(2, with = ByName)] #[save(with = ByPath)] skin: u8,
        }
    }
    pointers { pub struct Player { #[target] bag: Rc<u8>, #[target] hand: Weak<u8>, #[target] foe: Targeter<Class> } }
    one_pointer_changed { pub struct Player { #[target] bag: Rc<RefCell<u8>>, #[target] hand: Weak<u8>, #[target] foe: Targeter<Class> } }
    both_pointers_changed { pub struct Player { #[target] bag: Rc<RefCell<u8>>, #[target] hand: Weak<RefCell<u8>>, #[target] foe: Targeter<Class> } }
    retargeted { pub struct Player { #[target] bag: Rc<u8>, #[target] hand: Weak<u8>, #[target] foe: Targeter<Item> } }
    since_on_an_old_field { pub struct Player { #[since(2)] hp: u8, class: Class } }
    limited {
        pub struct Player {
            belt: arrayvec::ArrayVec<std::num::NonZeroU8, 4>,
            name: arrayvec::ArrayString<16>,
            seen: std::collections::HashSet<u32>,
            #[save(serde)] sky: Option<Weather>,
        }
        #[derive(serde::Serialize, serde::Deserialize)]
        #[migrate(2, rain *= 2)]
        struct Weather { rain: u8 }
    }
    bridged {
        pub struct Player { #[save(serde)] sky: Weather }
        #[derive(serde::Serialize, serde::Deserialize)]
        struct Weather { rain: u8 }
    }
    bridged_with_a_default {
        pub struct Player { #[save(serde)] sky: Weather }
        #[derive(serde::Serialize, serde::Deserialize)]
        struct Weather { rain: u8, #[since(2)] #[serde(default)] wind: u8 }
    }
    off_the_bridge {
        pub struct Player { #[until(2, ty = Old, with = savegame::Serde, convert = |old| Weather { rain: old.rain, wind: 0 })] sky: Weather }
        struct Weather { rain: u8, #[since(2)] wind: u8 }
        #[derive(serde::Serialize, serde::Deserialize)]
        struct Old { rain: u8 }
    }
    rewritten_from_a_number {
        pub struct Player { hp: u8, class: Class }
        #[until(2, ty = u8, convert = |spell| Class { spell })]
        struct Class { spell: u8 }
    }
    generic {
        pub struct Player {
            stats: (Stat<std::sync::atomic::AtomicU32>, Stat<std::borrow::Cow<'static, str>>, Stat<std::num::NonZeroU8>),
        }
        struct Stat<T>(T);
    }
    retyped_and_retired {
        pub struct Player { hp: Health, class: Class }
        #[save(oldest = 2)]
        struct Health(u8);
    }
    retired_and_renamed {
        pub struct Player { hp: u8, class: Job }
        #[save(oldest = 2)]
        enum Job { Knight }
    }
    everything {
        #[migrate(3, stock.clear())]
        pub struct Player {
            root: (bool, [i128; 2], (), (char,)),
            stock: HashMap<Id<Item>, VecDeque<Option<f64>>>,
            #[target] rivals: Arena<Targeter<Player>>,
            #[target] links: (Rc<Entity>, Weak<Entity>),
            slots: (Slot<u8>, Slot<Class>, super::Class),
            #[save(serde)] extra: BTreeMap<String, u8>,
            #[save(with = Vec<As<u32>>)] letters: Vec<char>,
            played: Duration,
            tree: Tree,
        }
        struct Entity;
        struct Slot<T>(T);
        enum Class { Bard(u8) }
        #[save(transparent)]
        struct Tree(Vec<Tree>);
    }
}
