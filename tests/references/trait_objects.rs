use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::Debug;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex, RwLock};

use savegame::inspect::SaveFile;
use savegame::{Arena, ErrorKind, Limits, Load, Loader, Save, Saver, Targeter};
use savegame_test_support::{assert_mentions, refusal, reload};

#[savegame::dynamic]
trait Effect: Debug {
    fn partner(&self) -> Option<Rc<RefCell<dyn Effect>>> {
        None
    }

    fn set_partner(&mut self, _: &Rc<RefCell<dyn Effect>>) {}
}

#[derive(Save, Load, Debug)]
#[migrate(2, heat *= 10)]
struct Burn {
    heat: u32,
}

#[savegame::dynamic("burn", was = "fire", was = "flame")]
impl Effect for Burn {}

#[derive(Save, Load, Debug)]
struct Stun;

#[savegame::dynamic("stun")]
impl Effect for Stun {}

#[derive(Save, Load, Debug)]
struct Twice(Box<dyn Effect>);

#[savegame::dynamic("again")]
impl Effect for Twice {}

#[derive(Save, Load, Debug)]
struct Aimed(#[target] Targeter<Unit>);

#[savegame::dynamic("aimed")]
impl Effect for Aimed {}

#[derive(Save, Load, Debug)]
struct Bond(#[target] Weak<RefCell<dyn Effect>>);

#[savegame::dynamic("bond")]
impl Effect for Bond {
    fn partner(&self) -> Option<Rc<RefCell<dyn Effect>>> {
        self.0.upgrade()
    }

    fn set_partner(&mut self, partner: &Rc<RefCell<dyn Effect>>) {
        self.0 = Rc::downgrade(partner);
    }
}

#[savegame::dynamic("heal")]
impl Effect for u8 {}

#[derive(Save, Load, Default)]
struct Unit {
    effects: Vec<Box<dyn Effect>>,
    #[target]
    shared: Vec<Rc<RefCell<dyn Effect>>>,
}

fn effect(n: u32) -> Box<dyn Effect> {
    match n % 7 {
        0 | 3 | 5 => Box::new(Burn { heat: n }),
        1 => Box::new(Stun),
        2 => Box::new(n as u8),
        _ => Box::new(Twice(effect(n / 2))),
    }
}

fn unbonded() -> Rc<RefCell<dyn Effect>> {
    Rc::new(RefCell::new(Bond(Weak::<RefCell<Stun>>::new())))
}

#[track_caller]
fn assert_loads_alike<T: Save + Load + Debug>(value: T) {
    let loaded: T = reload(&value);
    assert_eq!(format!("{loaded:?}"), format!("{value:?}"));
    assert_eq!(savegame::to_bytes(&loaded).unwrap(), savegame::to_bytes(&value).unwrap());
}

#[test]
fn each_value_loads_as_its_own_implementor() {
    for len in [0, 1, 17, 3000] {
        assert_loads_alike(Vec::from_iter((0..len).map(effect)));
    }
    let borrowed: &dyn Effect = &Burn { heat: 3 };
    assert_eq!(format!("{:?}", reload::<Box<dyn Effect>>(borrowed)), "Burn { heat: 3 }");
}

#[test]
fn every_pointer_and_cell_holds_one() {
    macro_rules! each_cell {
        ($($Pointer:ident: $Object:ty),*) => {$(
            assert_loads_alike::<$Pointer<$Object>>($Pointer::new(Burn { heat: 1 }));
            assert_loads_alike::<$Pointer<RefCell<$Object>>>($Pointer::new(RefCell::new(Burn { heat: 2 })));
            assert_loads_alike::<$Pointer<Mutex<$Object>>>($Pointer::new(Mutex::new(3u8)));
            assert_loads_alike::<$Pointer<RwLock<$Object>>>($Pointer::new(RwLock::new(Stun)));
        )*};
    }
    #[allow(clippy::arc_with_non_send_sync, reason = "every combination is tried")]
    {
        each_cell!(Box: dyn Effect + Send, Rc: dyn Effect, Arc: dyn Effect + Send + Sync);
    }
}

#[test]
fn a_thread_safe_object_has_only_the_thread_safe_implementors() {
    let loaded: Box<dyn Effect + Sync> = reload(&effect(0));
    assert_eq!(format!("{loaded:?}"), "Burn { heat: 0 }");
    assert_mentions(&refusal::<Box<dyn Effect + Send>>(&effect(4)), &["no implementor `again`"]);
}

#[test]
fn it_is_stored_as_an_enum_in_the_order_of_the_names() {
    #[derive(Save)]
    #[allow(non_camel_case_types, dead_code)]
    enum Plain {
        aimed(Aimed),
        burn(Burn),
        heal(u8),
        stun(Stun),
    }
    let objects: [Box<dyn Effect + Send>; 3] = [Box::new(Stun), Box::new(Burn { heat: 2 }), Box::new(9u8)];
    let plain = [Plain::stun(Stun), Plain::burn(Burn { heat: 2 }), Plain::heal(9)];
    assert_eq!(savegame::digest(&objects).unwrap(), savegame::digest(&plain).unwrap());
    assert_eq!(format!("{:?}", reload::<[Box<dyn Effect>; 3]>(&plain)), format!("{objects:?}"));
}

#[test]
fn a_shared_one_stays_shared() {
    type Shared = Arc<Mutex<dyn Effect + Send>>;
    let (burn, stun): (Shared, Shared) = (Arc::new(Mutex::new(Burn { heat: 1 })), Arc::new(Mutex::new(Stun)));
    let dead = Arc::downgrade(&(Arc::new(Mutex::new(Stun)) as Shared));
    let value = ([Arc::downgrade(&stun), dead], [burn.clone(), stun, burn]);
    let (weaks, strongs): ([std::sync::Weak<Mutex<dyn Effect + Send>>; 2], [Shared; 3]) = reload(&value);
    assert!(Arc::ptr_eq(&strongs[0], &strongs[2]) && !Arc::ptr_eq(&strongs[0], &strongs[1]));
    assert!(Arc::ptr_eq(&weaks[0].upgrade().unwrap(), &strongs[1]));
    assert!(weaks[1].upgrade().is_none());
}

#[test]
fn a_ring_of_weaks_passes_through_trait_objects() {
    for len in [1, 2, 40] {
        // The first object makes the placeholders, and is of another type than those they stand for.
        let mut ring: Vec<Rc<RefCell<dyn Effect>>> = vec![Rc::new(RefCell::new(Stun))];
        ring.extend((0..len).map(|_| unbonded()));
        (1..=len).for_each(|n| ring[n].borrow_mut().set_partner(&ring[1 + n % len]));
        let loaded: Vec<Rc<RefCell<dyn Effect>>> = reload(&ring);
        for n in 1..=len {
            assert!(Rc::ptr_eq(&loaded[n].borrow().partner().unwrap(), &loaded[1 + n % len]));
            assert_eq!((Rc::strong_count(&loaded[n]), Rc::weak_count(&loaded[n])), (1, 1));
        }
    }
}

#[test]
fn a_strong_cycle_passes_through_trait_objects() {
    #[savegame::dynamic]
    trait Fighter {
        fn foe(&mut self) -> &mut Option<Shared>;
    }

    type Shared = Rc<RefCell<dyn Fighter>>;

    #[derive(Save, Load, Default)]
    struct Knight(#[target] Option<Shared>);

    #[savegame::dynamic("knight")]
    impl Fighter for Knight {
        fn foe(&mut self) -> &mut Option<Shared> {
            &mut self.0
        }
    }

    let first: Shared = Rc::<RefCell<Knight>>::default();
    *first.borrow_mut().foe() = Some(Rc::new(RefCell::new(Knight(Some(first.clone())))));
    for first in [reload::<Shared>(&first), first] {
        let second = first.borrow_mut().foe().take().unwrap();
        assert!(!Rc::ptr_eq(&first, &second) && Rc::ptr_eq(second.borrow_mut().foe().as_ref().unwrap(), &first));
    }
}

#[test]
fn what_saves_under_a_memory_limit_loads_under_it() {
    #[derive(Save, Load, Debug)]
    struct Map([u64; 8000], std::marker::PhantomData<*const ()>);

    #[savegame::dynamic("map")]
    impl Effect for Map {}

    let mut effects: Vec<Rc<RefCell<dyn Effect>>> =
        vec![Rc::new(RefCell::new(Map([0; 8000], std::marker::PhantomData)))];
    effects.extend((0..100).map(|_| unbonded()).inspect(|bond| bond.borrow_mut().set_partner(bond)));
    let limits = (1..).map(|mebibytes| Limits::default().max_memory(mebibytes << 20));
    let mut saves = limits.filter_map(|limits| Some((limits, Saver::new().limits(limits).to_bytes(&effects).ok()?)));
    let (limits, bytes) = saves.next().unwrap();
    Loader::new().limits(limits).from_bytes::<Vec<Rc<RefCell<dyn Effect>>>>(&bytes).unwrap();
}

#[test]
fn an_object_that_is_also_held_as_another_type_is_refused() {
    let burn = Rc::new(Burn { heat: 1 });
    let (object, sendable): (Rc<dyn Effect>, Rc<dyn Effect + Send>) = (burn.clone(), burn.clone());
    let in_cell = Rc::new(RefCell::new(Burn { heat: 1 }));
    let observer: Weak<RefCell<dyn Effect>> = Rc::<RefCell<Burn>>::downgrade(&in_cell);
    let saves = [
        savegame::to_bytes(&(&burn, &object)),
        savegame::to_bytes(&(&object, Rc::downgrade(&burn))),
        savegame::to_bytes(&(&object, &sendable)),
        savegame::to_bytes(&(&in_cell, &observer)),
    ];
    for error in saves.map(Result::unwrap_err) {
        assert_eq!(error.kind(), ErrorKind::Unsavable);
        assert_mentions(&error, &["held both as", "dyn references::trait_objects::Effect", "the same type"]);
    }
    assert_loads_alike((Rc::new(Burn { heat: 1 }), object));
    assert!(savegame::to_bytes(&(Rc::downgrade(&in_cell), observer)).is_ok());
}

#[test]
fn handles_inside_are_remapped() {
    let mut pasted = Arena::<Unit>::new();
    let old = pasted.insert(Unit::default());
    pasted[old].effects.push(Box::new(Twice(Box::new(Aimed(old)))));
    let shared: Rc<RefCell<dyn Effect>> = Rc::new(RefCell::new(Aimed(old)));
    pasted[old].shared = vec![shared.clone(), Rc::new(RefCell::new(Aimed(old))), shared];
    let mut world = Arena::from_iter([Unit::default(), Unit::default()]);
    assert_eq!(world.append(pasted).missed(), 0);
    let (new, unit) = world.iter().nth(2).unwrap();
    assert_ne!(new, old);
    assert_eq!(format!("{:?}", unit.effects), format!("[Twice({:?})]", Aimed(new)));
    unit.shared.iter().for_each(|effect| assert_eq!(format!("{:?}", effect.borrow()), format!("{:?}", Aimed(new))));
}

mod first_release {
    use savegame::{Load, Save};

    #[savegame::dynamic(crate = savegame)]
    pub trait Effect {}

    #[derive(Save, Load)]
    pub struct Fire {
        pub heat: u32,
    }

    #[savegame::dynamic("flame", crate = savegame)]
    impl Effect for Fire {}

    #[savegame::dynamic("frost")]
    impl Effect for String {}

    /// A type can be an implementor of several traits.
    #[savegame::dynamic("old fire")]
    impl super::Clashing for Fire {}
}

#[test]
fn an_implementor_has_its_old_names_and_its_own_history() {
    let old: Vec<Rc<dyn first_release::Effect>> = vec![Rc::new(first_release::Fire { heat: 4 })];
    assert_eq!(format!("{:?}", reload::<Vec<Rc<dyn Effect>>>(&old)), "[Burn { heat: 40 }]");
}

#[test]
fn a_stored_implementor_that_the_build_lacks_is_named() {
    let old: Vec<Box<dyn first_release::Effect>> =
        vec![Box::new(first_release::Fire { heat: 4 }), Box::new(String::new())];
    let error = refusal::<Vec<Box<dyn Effect>>>(&old);
    assert_eq!((error.kind(), error.path()), (ErrorKind::Mismatch, "[1]"));
    assert_mentions(&error, &["`dyn Effect` has no implementor `frost`", "was = \"frost\"", "use that_crate as _"]);
}

#[savegame::dynamic]
trait Clashing {}

#[savegame::dynamic("new fire", was = "old fire")]
impl Clashing for Burn {}

#[test]
fn two_implementors_of_one_name_are_refused_before_either_has_a_value() {
    type Effects = Vec<Box<dyn Clashing>>;
    let parts = ["trait_objects::Burn", "first_release::Fire", "both have the name `old fire`"];
    assert_mentions(&savegame::to_bytes(&Effects::new()).unwrap_err(), &parts);
    assert_mentions(&refusal::<Effects>(&Vec::<Box<dyn Effect>>::new()), &parts);
}

#[test]
fn a_trait_needs_no_implementor_until_a_weak_is_loaded() {
    #[savegame::dynamic]
    trait Unused {}

    assert!(reload::<Option<Box<dyn Unused>>>(&None::<Box<dyn Unused>>).is_none());
    let dead: Weak<dyn Effect> = Weak::<Stun>::new();
    assert_mentions(&refusal::<Weak<dyn Unused>>(&dead), &["`dyn Unused` needs an implementor"]);
}

#[test]
fn a_path_through_an_implementor_is_the_same_in_errors_and_diffs() {
    let open = |heat| {
        let bytes = savegame::to_bytes(&[Box::new(Burn { heat }) as Box<dyn Effect>]).unwrap();
        SaveFile::from_bytes(bytes, Limits::default()).unwrap()
    };
    assert_eq!(open(1).diff(&open(2), 9).unwrap()[0].path, "[0].burn.0.heat");

    let busy = unbonded();
    let (_borrow, effect) = (busy.borrow_mut(), Box::new(Bond(Rc::downgrade(&busy))) as Box<dyn Effect>);
    assert_mentions(&savegame::to_bytes(&(effect, &busy)).unwrap_err(), &["mutably borrowed", "<shared dyn Effect>"]);
}

#[test]
fn nesting_counts_alike_when_saving_and_loading() {
    let nested = (0..20).fold(effect(1), |inner, _| Box::new(Twice(inner)));
    let (enough, too_few) = (Limits::default().max_depth(42), Limits::default().max_depth(41));
    let bytes = Saver::new().limits(enough).to_bytes(&nested).unwrap();
    assert!(Loader::new().limits(enough).from_bytes::<Box<dyn Effect>>(&bytes).is_ok());
    let error = Loader::new().limits(too_few).from_bytes::<Box<dyn Effect>>(&bytes).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
    assert!(error.path().starts_with("again.0.0.again.0"), "{error}");
    assert_eq!(Saver::new().limits(too_few).to_bytes(&nested).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn keys_are_ordered_by_their_values() {
    #[derive(Save)]
    struct Key(u8, Box<dyn Effect>);

    impl std::hash::Hash for Key {
        fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
            format!("{:?}", self.1).hash(state);
        }
    }

    impl PartialEq for Key {
        fn eq(&self, other: &Self) -> bool {
            format!("{:?}", self.1) == format!("{:?}", other.1)
        }
    }

    impl Eq for Key {}

    let bytes = || savegame::to_bytes(&HashSet::<_>::from_iter((0..300).map(|n| Key(0, effect(n))))).unwrap();
    assert_eq!(bytes(), bytes());
}
