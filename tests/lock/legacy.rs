//! The types that a legacy parser returns.

#![allow(dead_code)]

use savegame::{Load, Loader, Save, assert_legacy_locked};

use crate::follow::follow;
use crate::{Game, complaint, in_mode};

#[derive(Save, Load)]
struct FirstBag {
    gold: u32,
}

#[derive(Save, Load)]
#[migrate(2, gold *= 100)]
struct Bag {
    gold: u32,
}

#[derive(Save, Load)]
struct World<B> {
    bags: Vec<B>,
}

fn verdict<Old: Save, New: Load>() -> String {
    let game = Game::new();
    assert_legacy_locked::<World<FirstBag>, World<FirstBag>>(game.path());
    complaint(|| assert_legacy_locked::<World<Old>, World<New>>(game.path())).unwrap_or_default()
}

#[test]
fn a_live_type_that_gets_a_step_fails_until_the_parser_has_a_copy() {
    fn gold<Old: Save + 'static>(bag: fn() -> Old) -> u32 {
        let mut loader = Loader::new().legacy(move |_| Ok::<_, String>(World { bags: vec![bag()] }));
        loader.from_bytes::<World<Bag>>(b"5").unwrap().0.bags[0].gold
    }
    in_mode("", || {
        assert_eq!((gold(|| Bag { gold: 5 }), gold(|| FirstBag { gold: 5 })), (5, 500));
        assert!(verdict::<Bag, Bag>().contains("`Bag` was at version 1, and is at 2"));
        let outcome = |complaint: String| if complaint.is_empty() { Ok(()) } else { Err(complaint) };
        follow(
            "keep a copy of each type as it was, and have the parser return those",
            outcome(verdict::<Bag, Bag>()),
            outcome(verdict::<FirstBag, Bag>()),
        );
    });
}

#[test]
fn an_old_type_must_keep_its_fields_and_go_on_loading() {
    #[derive(Save, Load)]
    struct Edited {
        gold: u64,
        gems: u8,
    }
    #[derive(Load)]
    #[save(oldest = 2)]
    struct Retired {
        gold: u32,
    }
    in_mode("record", || {
        let complaint = verdict::<Edited, Edited>();
        assert!(complaint.contains("`gold` of `Edited` was `u32`, and is `u64`") && complaint.contains("`gems`"));
        assert!(verdict::<FirstBag, Edited>().contains("#[until(2, ty = u32)]"));
        assert_ne!(verdict::<FirstBag, Retired>(), "");
    });
}

#[test]
fn a_change_that_the_parser_makes_up_for_can_be_accepted() {
    in_mode("accept", || {
        let game = Game::after(&["first"]);
        assert_legacy_locked::<Bag, Bag>(game.path());
        assert!(game.text().contains("struct Bag, version 2"));
    });
}
