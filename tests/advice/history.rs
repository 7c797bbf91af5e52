//! Types that changed with no attribute.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use savegame::{Load, LoadContext, LoadHelper, Loader, Result, Save, SaveContext, SaveHelper, Sections};

use crate::{follow, load};

#[derive(Save)]
struct First {
    hp: u8,
}

const FIRST: &First = &First { hp: 7 };

/// Declares types that load.
macro_rules! today {
    ($($item:item)*) => {$(#[derive(Load)] $item)*};
}

#[test]
fn a_field_that_is_new_gone_or_renamed() {
    today! {
        struct Added { hp: u8, mana: u8 }
        struct Since { hp: u8, #[since(2)] mana: u8 }
        struct Gone {}
        #[removed(2, hp)] struct Removed {}
        struct Renamed { health: u8 }
        struct Until { #[until(2, name = "hp")] health: u8 }
        struct Misspelt { #[until(2, name = "hq")] health: u8 }
    }
    assert_eq!(follow("if it is new, write `#[since(2)]` on it", load::<Added>(FIRST), load::<Since>(FIRST)).hp, 7);
    follow("write `#[removed(2, hp)]` on `Gone`", load::<Gone>(FIRST), load::<Removed>(FIRST));
    let renamed = follow(
        "if it is now `health`, write `#[until(2, name = \"hp\")]` on that",
        load::<Renamed>(FIRST),
        load::<Until>(FIRST),
    );
    assert_eq!(renamed.health, 7);
    follow(
        "check that its `#[until]` or `#[removed]` spells the name that was stored",
        load::<Misspelt>(FIRST),
        load::<Until>(FIRST),
    );
}

#[test]
fn a_field_whose_attributes_give_it_its_name_too_late() {
    today! {
        struct Late { #[since(2)] hp: u8 }
        struct Same { hp: u8 }
        #[removed(2, hp)] struct Another { #[since(2)] hp: u8 }
    }
    let same = follow(
        "if it is the same field, delete its `#[since(2)]` or correct its `#[until(2)]`",
        load::<Late>(FIRST),
        load::<Same>(FIRST),
    );
    let another =
        follow("if it is another, write `#[removed(2, hp)]` on the type", load::<Late>(FIRST), load::<Another>(FIRST));
    assert_eq!((same.hp, another.hp), (7, 0));
}

#[test]
fn a_change_under_a_number_that_has_shipped() {
    #[derive(Save)]
    #[migrate(2, hp += 1)]
    struct Second {
        hp: u8,
    }
    today! {
        #[migrate(2, hp += 1)] struct Reused { hp: u8, #[since(2)] mana: u8 }
        #[migrate(2, hp += 1)] struct Renumbered { hp: u8, #[since(3)] mana: u8 }
        #[migrate(2, hp += 1)] #[migrate(2, hp *= 2)] struct StepAdded { hp: u8 }
        #[migrate(2, hp += 1)] #[migrate(3, hp *= 2)] struct StepRenumbered { hp: u8 }
        #[migrate(3, hp *= 2)] struct StepDeleted { hp: u8 }
        #[save(oldest = 2)] #[migrate(3, hp *= 2)] struct StepRetired { hp: u8 }
    }
    let second = &Second { hp: 7 };
    follow("write `#[since(3)]` on it, as its number has shipped", load::<Reused>(second), load::<Renumbered>(second));
    let lenient = Loader::new().lenient().from_bytes::<Reused>(&savegame::to_bytes(second).unwrap());
    follow("load saves made between releases with `Loader::lenient`", load::<Reused>(second), lenient);
    let renumbered = follow(
        "give the new step a new number, as in `#[migrate(3, ...)]`",
        load::<StepAdded>(second),
        load::<StepRenumbered>(second),
    );
    follow("restore the step", load::<StepDeleted>(second), load::<StepRenumbered>(second));
    let retired =
        follow("retire it with `#[save(oldest = 2)]`", load::<StepDeleted>(second), load::<StepRetired>(second));
    assert_eq!((renumbered.hp, retired.hp), (14, 14));
}

#[test]
fn a_field_of_another_type() {
    #[derive(Save, Load)]
    struct Field<T> {
        hp: T,
    }
    today! {
        struct Widened { #[until(2, ty = u8)] hp: u32 }
        struct Elements { #[until(2, ty = BTreeMap<u8, Vec<u8>>)] hp: BTreeMap<u8, Vec<u32>> }
        struct Converted { #[until(2, ty = u8, convert = |old| old.to_string())] hp: String }
    }
    let widened =
        follow("write `#[until(2, ty = u8)]` on the field", load::<Field<u32>>(FIRST), load::<Widened>(FIRST));
    let nest = &Field { hp: BTreeMap::from([(1u8, vec![2u8])]) };
    let elements = follow(
        "write `#[until(2, ty = BTreeMap<u8, Vec<u8>>)]` on the field",
        load::<Field<BTreeMap<u8, Vec<u32>>>>(nest),
        load::<Elements>(nest),
    );
    let converted = follow(
        "`#[until(2, ty = u8, convert = |old| ...)]` if there is no `TryFrom`",
        load::<Field<String>>(FIRST),
        load::<Converted>(FIRST),
    );
    assert_eq!((widened.hp, elements.hp[&1][0], &*converted.hp), (7, 2, "7"));
}

#[test]
fn a_whole_type_that_is_another() {
    today! {
        struct Hp(u8);
        #[until(2, ty = u8, convert = Self)] struct Replaced(u8);
        #[save(transparent)] struct Wrapped(u8);
        enum Player { Alive(u8) }
        struct OldPlayer { hp: u8 }
        #[until(2, ty = OldPlayer, convert = |old| Self::Alive(old.hp))] enum Rewritten { Alive(u8) }
    }
    follow("load it as the type that was saved, `u8`", load::<u32>(&7u8), load::<u8>(&7u8));
    let replaced = follow(
        "if the type itself changed, write `#[until(2, ty = u8)]` on `Hp`",
        load::<Hp>(&7u8),
        load::<Replaced>(&7u8),
    );
    let wrapped = follow(
        "if it only wraps the old type, write `#[save(transparent)]` on it",
        load::<Hp>(&7u8),
        load::<Wrapped>(&7u8),
    );
    let Rewritten::Alive(hp) = follow(
        "keep the old definition as `OldPlayer`, and write `#[until(2, ty = OldPlayer)]` on `Player`",
        load::<Player>(FIRST),
        load::<Rewritten>(FIRST),
    );
    assert_eq!([replaced.0, wrapped.0, hp], [7; 3]);
}

#[test]
fn a_variant_that_is_gone() {
    #[derive(Save, Load)]
    enum Old {
        Mage,
        Knight,
    }
    today! {
        enum Gone { Mage }
        #[removed(2, Knight => Mage)] enum Removed { Mage }
        enum Renamed { Mage, #[until(2, name = "Knight")] Paladin }
    }
    let (knight, gone) = (&Old::Knight, || load::<Gone>(&Old::Knight));
    follow("if it was removed, write `#[removed(2, Knight => ...)]` on the enum", gone(), load::<Removed>(knight));
    let renamed = follow(
        "if it was renamed, write `#[until(2, name = \"Knight\")]` on the variant that replaces it",
        gone(),
        load::<Renamed>(knight),
    );
    assert!(matches!(renamed, Renamed::Paladin));
    follow("if a later release added it, update the game", gone(), load::<Old>(knight));
}

#[test]
fn a_version_outside_what_the_build_loads() {
    #[derive(Save, Load)]
    struct Second {
        #[until(2, ty = u8)]
        hp: u32,
    }
    today! {
        struct Earlier { hp: u8 }
        #[save(oldest = 2)] struct Third { hp: u32 }
    }
    let second = load::<Second>(FIRST).unwrap();
    follow("update the game", load::<Earlier>(&second), load::<Third>(&second));
    assert_eq!(
        follow("load and save it with an earlier release first", load::<Third>(FIRST), load::<Third>(&second)).hp,
        7
    );
}

#[test]
fn a_helper_that_is_new_gone_or_another() {
    #[derive(Save, Load)]
    struct Seed(u8);
    today! {
        #[save(transparent)] struct Bare(u8);
        #[until(2, ty = Seed, convert = |old| Self(old.0))] struct Replacing(u8);
    }
    impl<T> SaveHelper<T> for Seed {
        fn save(_: &T, _: &mut SaveContext) -> Result<Self> {
            Ok(Self(1))
        }
    }
    macro_rules! load_helpers {
        ($($Helper:ty),*) => {$(
            impl<T> LoadHelper<T> for $Helper {
                fn load(self, _: &mut T, _: &mut LoadContext) -> Result<()> {
                    Ok(())
                }
            }
        )*};
    }
    load_helpers!(Seed, Bare, Replacing);
    #[derive(Save, Load)]
    #[save(helper = Seed)]
    struct Helped {
        hp: u8,
    }
    today! {
        #[save(helper(Seed, since = 2))] struct Since { hp: u8 }
        struct Gone { hp: u8 }
        #[save(helper(_, until = 2))] struct Until { hp: u8 }
        #[save(helper = Bare)] struct Swapped { hp: u8 }
        #[save(helper = Replacing)] struct Replaced { hp: u8 }
    }
    let helped = &Helped { hp: 7 };
    follow(
        "write `#[save(helper(HelperType, since = 2))]` for the helper that is new",
        load::<Helped>(FIRST),
        load::<Since>(FIRST),
    );
    follow(
        "write `#[save(helper(_, until = 2))]` in the place of the helper that was removed",
        load::<Gone>(helped),
        load::<Until>(helped),
    );
    follow(
        "keep helpers in their order, and write `#[until(N, ty = Seed)]` on a helper that replaces another",
        load::<Swapped>(helped),
        load::<Replaced>(helped),
    );
}

#[test]
fn shared_objects_behind_two_types_of_pointer() {
    #[derive(Save, Load)]
    struct Pair<A, B>(A, B);
    today! {
        struct Own(#[target] Rc<u8>, #[until(2, ty = Rc<u8>, convert = |old| Rc::new(RefCell::new(*old)))] #[target] Rc<RefCell<u8>>);
    }
    let shared = Rc::new(7u8);
    let pair = &Pair(Rc::clone(&shared), shared);
    let split = || load::<Pair<Rc<u8>, Rc<RefCell<u8>>>>(pair);
    let alike = load::<Pair<Rc<RefCell<u8>>, Rc<RefCell<u8>>>>(pair);
    let alike = follow("point at them with one type everywhere", split(), alike);
    let own = follow(
        "write `#[until(N, ty = OldPointer, convert = ...)]` on each field that is to have objects of its own",
        split(),
        load::<Own>(pair),
    );
    assert!(Rc::ptr_eq(&alike.0, &alike.1) && *own.1.borrow() == 7);
}

#[test]
fn sections() {
    fn load_as<T: Save + Load>(name: &str, saved: &Sections) -> Result<Sections> {
        let mut sections = Sections::new();
        sections.register::<T>(name)?;
        Ok(Loader::new().sections(&sections).from_bytes(&savegame::to_bytes(saved)?)?.0)
    }
    #[derive(Save, Load)]
    #[until(2, ty = u8, convert = |old| Self(old.into()))]
    struct Tick(u64);
    let mut saved = Sections::new();
    saved.insert("tick", 7u8).unwrap();
    let retyped = || load_as::<u64>("tick", &saved);
    let fixed = follow("make it a struct with `#[until(2, ty = Old)]`", retyped(), load_as::<Tick>("tick", &saved));
    assert_eq!(fixed.get::<Tick>("tick").unwrap().0, 7);
    follow("use a new name", retyped(), load_as::<u64>("long tick", &saved));

    follow("give this `u64` another name", saved.insert("tick", 1u64), saved.insert("long tick", 1u64));
    follow(
        "put the values around it in sections of their own",
        savegame::to_bytes(&(1u8, &saved)),
        savegame::to_bytes(&saved.lend().with("number", 1u8)),
    );
}
