//! What hooks can do with the world, its arenas and their own place in them.

use std::collections::BTreeMap;

use savegame::{Arena, Load, LoadContext, LoadHelper, Result, Save, SaveContext, SaveHelper, Stage, Targeter};
use savegame_test_support::{assert_mentions, refusal, reload};

#[test]
fn work_deferred_on_another_root_fails_the_load_even_if_ignored() {
    #[derive(Save, Load)]
    #[save(on_load = Self::queue)]
    struct Part;
    impl Part {
        fn queue(&mut self, cx: &mut LoadContext) -> Result<()> {
            assert_eq!(cx.defer::<Vec<Part>>(Stage::Final, |_, _| Ok(())).is_ok(), cx.root_is::<Vec<Part>>());
            Ok(())
        }
    }
    assert_eq!(reload::<Vec<Part>>(&vec![Part]).len(), 1);
    assert_mentions(&refusal::<Part>(&Part), &["Vec<", "root_is"]);
}

#[test]
fn an_element_finds_its_own_handle_and_those_of_the_arenas_around_it() {
    #[derive(Save, Load, Default)]
    #[save(on_load = Self::locate)]
    struct Ship {
        crew: Arena<Sailor>,
        #[save(skip)]
        me: Targeter<Ship>,
    }
    #[derive(Save, Load, Default)]
    #[save(on_load = Self::locate)]
    struct Sailor(#[save(skip)] (Targeter<Ship>, Targeter<Sailor>));
    impl Ship {
        fn locate(&mut self, cx: &mut LoadContext) -> Result<()> {
            cx.targeter().map(|me| self.me = me)
        }
    }
    impl Sailor {
        fn locate(&mut self, cx: &mut LoadContext) -> Result<()> {
            self.0 = (cx.targeter()?, cx.targeter()?);
            Ok(())
        }
    }
    let ship = || Ship { crew: (0..3).map(|_| Sailor::default()).collect(), ..Ship::default() };
    let mut fleet: Arena<Ship> = (0..3).map(|_| ship()).collect();
    fleet.clear();
    fleet.extend([ship(), ship()]);
    let fleet: Arena<Ship> = reload(&fleet);
    assert_eq!(fleet.len(), 2);
    for (handle, ship) in &fleet {
        assert!(ship.me == handle && ship.crew.iter().all(|(own, sailor)| sailor.0 == (handle, own)));
    }
    assert_mentions(&refusal::<Ship>(&Ship::default()), &["not inside an `Arena<"]);
}

#[test]
fn a_helper_reaches_its_owner_after_a_migration_reorders_them() {
    #[derive(Save)]
    struct OldYard {
        rows: Arena<Vec<Cart>>,
    }
    #[derive(Load)]
    #[migrate(2, rows.values_mut().for_each(|row| row.reverse()))]
    struct Yard {
        rows: Arena<Vec<Cart>>,
    }
    #[derive(Save, Load, Debug, PartialEq)]
    #[save(helper = Cargo)]
    struct Cart {
        number: u8,
        #[save(skip)]
        cargo: u8,
        #[save(skip)]
        is_coupled: bool,
    }
    #[derive(Save, Load)]
    struct Cargo(u8);
    impl SaveHelper<Cart> for Cargo {
        fn save(cart: &Cart, _: &mut SaveContext) -> Result<Self> {
            Ok(Self(cart.cargo))
        }
    }
    impl LoadHelper<Cart> for Cargo {
        fn load(self, cart: &mut Cart, cx: &mut LoadContext) -> Result<()> {
            cart.cargo = self.0;
            let (row, number) = (cx.targeter::<Vec<Cart>>()?, cart.number);
            cx.defer::<Yard>(Stage::Helpers, move |yard, _| {
                yard.rows[row].iter_mut().find(|cart| cart.number == number).unwrap().is_coupled = true;
                Ok(())
            })
        }
    }
    let row =
        |numbers: [u8; 2], is_coupled| numbers.map(|number| Cart { number, cargo: 10 * number, is_coupled }).into();
    let yard: Yard = reload(&OldYard { rows: [row([1, 2], false), row([3, 4], false)].into_iter().collect() });
    assert_eq!(yard.rows, [row([2, 1], true), row([4, 3], true)].into_iter().collect::<Arena<Vec<Cart>>>());
}

#[test]
fn staged_removals_reach_the_right_arena_wherever_it_is() {
    #[derive(Save, Load)]
    #[save(on_load = Self::tidy)]
    struct World {
        surfaces: BTreeMap<u8, Vec<Arena<u8>>>,
    }
    impl World {
        fn stage(&mut self, surface: u8, cx: &mut LoadContext) {
            let arena = &mut self.surfaces.get_mut(&surface).unwrap()[0];
            let first = arena.keys().next().unwrap();
            cx.stage_removal(arena, first, 0);
        }

        fn tidy(&mut self, cx: &mut LoadContext) -> Result<()> {
            self.stage(1, cx);
            cx.defer::<Self>(Stage::Final, |world, cx| {
                world.stage(1, cx);
                Ok(())
            })
        }
    }
    let world: World = reload(&World { surfaces: (0..2).map(|surface| (surface, vec![(0..3).collect()])).collect() });
    let left: Vec<Vec<u8>> = world.surfaces.values().map(|arenas| arenas[0].values().copied().collect()).collect();
    assert_eq!(left, [vec![0, 1, 2], vec![2]]);
}
