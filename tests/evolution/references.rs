//! Fields that hold references have histories like any other.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use savegame::{Arena, Load, Save, Targeter};
use savegame_test_support::reload;

#[test]
fn a_targeter_survives_its_field_and_its_object_changing() {
    #[derive(Save)]
    struct Old {
        hp: u8,
        #[target]
        rival: Targeter<Old>,
    }
    #[derive(Load)]
    #[removed(2, #[target] rival: Targeter<New>)]
    struct New {
        #[until(2, name = "hp")]
        health: u8,
        #[since(2, default = vec![rival])]
        #[target]
        rivals: Vec<Targeter<New>>,
    }
    let mut players = Arena::new();
    let first = players.insert(Old { hp: 1, rival: Targeter::default() });
    players.insert(Old { hp: 2, rival: first });

    let players: Arena<New> = reload(&players);
    let rivals: Vec<_> =
        players.iter().map(|(_, player)| players.get(player.rivals[0]).map(|rival| rival.health)).collect();
    assert_eq!(rivals, [None, Some(1)]);
}

#[derive(Save)]
struct OldGuild {
    gold: u8,
}

#[derive(Save)]
struct OldTown {
    #[target]
    founder: Rc<OldGuild>,
    #[target]
    guilds: Vec<Rc<OldGuild>>,
}

#[derive(Load)]
#[migrate(2, gold *= 10)]
struct Guild {
    gold: u8,
}

fn town() -> OldTown {
    let founder = Rc::new(OldGuild { gold: 3 });
    OldTown { guilds: vec![Rc::new(OldGuild { gold: 1 }), founder.clone(), founder.clone()], founder }
}

#[test]
fn a_shared_object_migrates_once_and_outlives_its_first_owners_removal() {
    #[derive(Load)]
    #[removed(2, founder)]
    struct Town {
        #[target]
        guilds: Vec<Rc<Guild>>,
    }
    let Town { guilds } = reload(&town());
    assert_eq!(guilds.iter().map(|guild| guild.gold).collect::<Vec<_>>(), [10, 30, 30]);
    assert!(Rc::ptr_eq(&guilds[1], &guilds[2]));
}

#[test]
fn a_step_sees_the_shared_object_behind_a_strong_pointer() {
    #[derive(Load)]
    struct Town {
        #[target]
        guilds: Vec<Rc<Guild>>,
        #[since(2, default = founder.gold)]
        treasury: u8,
        #[until(2, ty = Rc<Guild>, convert = |old| RefCell::new(Rc::downgrade(&old)))]
        #[target]
        founder: RefCell<Weak<Guild>>,
    }
    let town: Town = reload(&town());
    assert_eq!(town.treasury, 30);
    assert!(Rc::ptr_eq(&town.founder.borrow().upgrade().unwrap(), &town.guilds[1]));
}
