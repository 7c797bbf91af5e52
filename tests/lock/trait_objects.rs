use std::rc::Rc;

use savegame::{Load, Save, assert_locked};

use crate::{Game, complaint, in_mode};

/// A release whose `Effect` has these implementors.
macro_rules! release {
    ($name:ident { $($type:ty: ($($names:tt)*)),* }) => {
        mod $name {
            #[savegame::dynamic]
            pub trait Effect {}

            $(#[savegame::dynamic($($names)*)]
            impl Effect for $type {})*

            pub type Effects = (Box<dyn Effect>, super::Rc<dyn Effect + Send>);
        }
    };
}

#[derive(Save, Load)]
struct Burn {
    heat: u8,
}

mod edited {
    #[derive(super::Save, super::Load)]
    pub struct Burn {
        heat: u16,
    }
}

release!(first { super::Burn: ("fire") });
release!(extended { super::Burn: ("burn", was = "fire"), u8: ("heal") });
release!(renamed { super::Burn: ("burn") });
release!(retyped { super::edited::Burn: ("fire") });
release!(clashing { super::Burn: ("fire"), u8: ("fire") });

/// A game whose first release has been recorded.
fn shipped() -> Game {
    let game = Game::new();
    assert_locked::<first::Effects>(game.path());
    game
}

fn verdict<T: Save + Load>(game: &Game) -> String {
    complaint(|| assert_locked::<T>(game.path())).unwrap_or_default()
}

#[test]
fn each_implementor_is_held_to_what_shipped() {
    in_mode("", || {
        let game = shipped();
        assert!(game.text().contains("enum \"dyn Effect\", version 1\n    variant fire\n        0: Burn\n"));
        assert_eq!(verdict::<first::Effects>(&game), "");
        assert_eq!(verdict::<extended::Effects>(&game), "");
        assert!(verdict::<retyped::Effects>(&game).contains("field `heat` of `Burn` changed type"));
        assert!(verdict::<clashing::Effects>(&game).contains("both have the name `fire`"));
        let complaint = verdict::<renamed::Effects>(&game);
        for part in ["the implementor `fire` of `dyn Effect`", "was = \"fire\"", "SAVEGAME_LOCK=accept"] {
            assert!(complaint.contains(part), "{complaint}");
        }
    });
}

#[test]
fn an_old_name_stays_recorded() {
    in_mode("record", || {
        let game = shipped();
        assert_eq!(verdict::<extended::Effects>(&game), "");
        let complaint = verdict::<renamed::Effects>(&game);
        assert!(complaint.contains("implementor `fire`") && complaint.contains("implementor `heal`"), "{complaint}");
    });
}

#[test]
fn an_implementor_can_be_retired_on_the_games_word() {
    in_mode("accept", || {
        let game = Game::new();
        std::fs::create_dir(game.path().parent().unwrap()).unwrap();
        let lock = "savegame lock file, format 1.1\nroot: \"dyn Effect\"\nenum \"dyn Effect\", version 1\nvariant frost\n0: u8";
        std::fs::write(game.path(), lock).unwrap();
        assert_eq!(verdict::<Box<dyn first::Effect>>(&game), "");
        assert!(!game.text().contains("frost"));
    });
}
