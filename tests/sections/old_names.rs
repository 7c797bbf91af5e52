//! Sections that are renamed or retired.

use std::rc::{Rc, Weak};

use savegame::{ErrorKind, Load, LoadContext, Loader, Result, Save, Sections, to_bytes};
use savegame_test_support::assert_mentions;

use crate::{load, one};

fn numbers(values: &[(&str, u8)]) -> Vec<u8> {
    let mut sections = Sections::new();
    values.iter().for_each(|&(name, value)| sections.insert(name, value).unwrap());
    to_bytes(&sections).unwrap()
}

fn renaming(renames: &[(&str, &str)], registered: &str) -> Sections {
    let mut sections = Sections::new();
    sections.register::<u8>(registered).unwrap();
    renames.iter().for_each(|(old, new)| sections.renamed(old, new).unwrap());
    sections
}

#[test]
fn a_chain_is_followed_from_any_link_and_saved_under_its_last() {
    for today in [renaming(&[("a", "b"), ("b", "c")], "c"), renaming(&[("b", "c"), ("a", "b"), ("a", "b")], "c")] {
        for name in ["a", "b", "c"] {
            let (loaded, report) = load(&today, &numbers(&[(name, 5)]));
            assert_eq!((to_bytes(&loaded).unwrap(), report.is_empty()), (numbers(&[("c", 5)]), true));
            assert_eq!(load(&loaded, &numbers(&[("a", 6)])).0.get("c"), Some(&6u8));
        }
    }
}

#[test]
fn a_name_is_never_used_again() {
    let mut today = renaming(&[("a", "b"), ("b", "c")], "c");
    today.retire("gone").unwrap();
    let refusals = [
        (today.register::<u8>("a"), "both registered and renamed to `b`"),
        (today.insert("gone", 1u8), "both registered and retired"),
        (today.renamed("c", "d"), "both registered and renamed to `d`"),
        (today.retire("c"), "both registered and retired"),
        (today.renamed("a", "c"), "both renamed to `b` and renamed to `c`"),
        (today.retire("a"), "both renamed to `b` and retired"),
        (today.renamed("x", "x"), "leads back to `x`"),
        (today.renamed("x", "y").and_then(|()| today.renamed("y", "x")), "leads back to `y`"),
        (to_bytes(&today.lend().with("gone", 1u8)).map(drop), "both registered and retired"),
    ];
    refusals.into_iter().for_each(|(refusal, part)| assert_mentions(&refusal.unwrap_err(), &[part]));
    assert_eq!(load(&today, &numbers(&[("a", 5), ("gone", 1)])).0.get("c"), Some(&5u8));
}

#[test]
fn of_two_names_in_one_save_the_later_loads_and_the_earlier_is_kept() {
    let today = renaming(&[("z", "b"), ("b", "c")], "c");
    let (mut loaded, report) = load(&today, &numbers(&[("z", 1), ("b", 2)]));
    assert_eq!(report.unclaimed, ["z"]);
    assert_eq!(to_bytes(&loaded).unwrap(), numbers(&[("z", 1), ("c", 2)]));
    // It must not come back in place of a section that the game has taken out.
    loaded.remove::<u8>("c").unwrap();
    assert_eq!(to_bytes(&loaded).unwrap(), numbers(&[]));

    let mut unordered = Loader::new().sections(&renaming(&[("a", "c"), ("b", "c")], "c"));
    assert_eq!(unordered.from_bytes::<Sections>(&numbers(&[("b", 2)])).unwrap().0.get("c"), Some(&2u8));
    let error = unordered.from_bytes::<Sections>(&numbers(&[("a", 1), ("b", 2)])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
}

#[test]
fn a_section_whose_new_name_is_not_registered_is_carried_along() -> Result<()> {
    let stored = numbers(&[("a", 1), ("b", 2)]);
    let (mut playing, report) = load(&renaming(&[("a", "mod")], "base"), &stored);
    assert_eq!((report.unclaimed, to_bytes(&playing)?), (vec!["a".to_owned(), "b".to_owned()], stored));
    assert_eq!(load(&renaming(&[("a", "mod")], "mod"), &to_bytes(&playing)?).0.get("mod"), Some(&1u8));

    playing.renamed("b", "c")?;
    playing.register::<u8>("c")?;
    assert_eq!(load(&playing, &to_bytes(&playing)?).0.get("c"), Some(&2u8));
    playing.insert("c", 3u8)?;
    playing.retire("mod")?;
    assert_eq!(to_bytes(&playing)?, numbers(&[("c", 3)]));
    Ok(())
}

#[test]
fn hooks_run_in_the_order_of_todays_names() -> Result<()> {
    #[derive(Save, Load)]
    #[save(on_load = Self::note)]
    struct Noted(u8);
    impl Noted {
        fn note(&mut self, cx: &mut LoadContext) -> Result<()> {
            cx.get::<Vec<u8>>().map(|order| order.push(self.0))
        }
    }
    let (mut old, mut today) = (one("a", Noted(1)), one("z", Noted(0)));
    old.insert("m", Noted(2))?;
    today.register::<Noted>("m")?;
    today.renamed("a", "z")?;
    let mut loader = Loader::new().sections(&today).context(Vec::<u8>::new());
    loader.from_bytes::<Sections>(&to_bytes(&old)?)?;
    assert_eq!(loader.context_mut::<Vec<u8>>().unwrap(), &[2, 1]);
    Ok(())
}

#[test]
fn a_retired_section_gives_up_its_shared_objects() -> Result<()> {
    let (own, with_game, with_mod) = (Rc::new(1u8), Rc::new(2u8), Rc::new(3u8));
    let mut old = one("game", (Rc::downgrade(&own), Rc::clone(&with_game)));
    old.insert("hints", (vec![own, with_game, Rc::clone(&with_mod)], Rc::new("x".to_owned())))?;
    old.insert("mod", with_mod)?;
    let mut today = one("game", (Weak::<u8>::new(), Rc::new(0u8)));
    today.retire("hints")?;

    let (loaded, report) = load(&today, &to_bytes(&old)?);
    assert_eq!(report.to_string(), "dropped hints\nkept unclaimed section mod\ncleared dangling game.0 (1)\n");
    let (restored, _) = load(&old, &to_bytes(&loaded)?);
    let (dead, kept) = restored.get::<(Weak<u8>, Rc<u8>)>("game").unwrap();
    assert_eq!((dead.upgrade(), **kept, restored.get("mod")), (None, 2, Some(&Rc::new(3u8))));
    assert!(restored.get::<(Vec<Rc<u8>>, Rc<String>)>("hints").is_none());
    Ok(())
}

#[test]
fn a_loader_that_only_retires_shares_no_plan_with_a_plain_one() -> Result<()> {
    let (bytes, mut retiring) = (numbers(&[("shared plan", 1)]), Sections::new());
    retiring.retire("shared plan")?;
    for (sections, count) in [(&Sections::new(), 1), (&retiring, 0), (&Sections::new(), 1)] {
        assert_eq!(load(sections, &bytes).0.unclaimed().count(), count);
    }
    Ok(())
}
