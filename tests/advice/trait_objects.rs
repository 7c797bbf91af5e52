//! Advice about trait objects.

use std::rc::Rc;

use savegame::{Load, LoadContext, Result, Save, Stage, to_bytes};

use crate::{follow, load};

#[derive(Save, Load)]
struct Burn(u8);

#[derive(Save, Load)]
struct Chill;

#[savegame::dynamic]
trait Effect {
    fn heat(&self) -> u8 {
        0
    }
}

#[savegame::dynamic("burn", was = "fire")]
impl Effect for Burn {
    fn heat(&self) -> u8 {
        self.0
    }
}

#[savegame::dynamic("chill")]
impl Effect for Chill {}

#[savegame::dynamic]
trait Shipped {}

#[savegame::dynamic("fire")]
impl Shipped for Burn {}

/// Both of its implementors have taken a name that did not ship.
#[savegame::dynamic]
trait Clashing {}

#[savegame::dynamic("burn")]
impl Clashing for Burn {}

#[savegame::dynamic("burn")]
impl Clashing for Chill {}

#[test]
fn a_renamed_implementor() {
    #[savegame::dynamic]
    trait Renamed {}
    #[savegame::dynamic("burn")]
    impl Renamed for Burn {}

    let old: Box<dyn Shipped> = Box::new(Burn(4));
    let loaded = follow(
        "if it was renamed, write `was = \"fire\"` in the `#[savegame::dynamic]` of the `impl` that replaces it",
        load::<Box<dyn Renamed>>(&old),
        load::<Box<dyn Effect>>(&old),
    );
    assert_eq!(loaded.heat(), 4);
}

#[test]
fn two_implementors_of_one_name() {
    follow(
        "in the `#[savegame::dynamic]` of the one that has not shipped, choose a name that no other implementor has or had",
        to_bytes(&(Box::new(Chill) as Box<dyn Clashing>)),
        load::<Box<dyn Effect>>(&(Box::new(Chill) as Box<dyn Effect>)),
    );
}

#[test]
fn an_object_that_is_held_as_two_types() {
    #[derive(Save, Load)]
    #[save(on_load = Self::restore)]
    struct Unit {
        #[target]
        burn: Rc<Burn>,
        #[save(skip)]
        effects: Vec<Rc<dyn Effect>>,
    }
    impl Unit {
        fn restore(&mut self, cx: &mut LoadContext) -> Result<()> {
            cx.defer::<Self>(Stage::Final, |unit, _| {
                unit.effects.push(unit.burn.clone());
                Ok(())
            })
        }
    }
    let burn = Rc::new(Burn(4));
    let effect: Rc<dyn Effect> = burn.clone();
    let broken = || to_bytes(&(&burn, &effect));
    let [first, second] =
        follow("give every saved pointer to it the same type", broken(), load::<[Rc<dyn Effect>; 2]>(&[&effect; 2]));
    assert!(Rc::ptr_eq(&first, &second));
    let unit = Unit { burn: burn.clone(), effects: vec![effect.clone()] };
    let unit = follow("skip one and restore it after the load", broken(), load::<Unit>(&unit));
    assert!(std::ptr::addr_eq(Rc::as_ptr(&unit.burn), Rc::as_ptr(&unit.effects[0])));
}
