use std::rc::Rc;

use savegame::Loader;
use savegame::inspect::SaveFile;
use savegame_test_support::assert_mentions;

use crate::races::Races;
use crate::release2::{self, Attack, Battle, Burn, Card, Leech, Spell};
use crate::{load, release1, save_path};

fn strike(damage: u32) -> Attack {
    Attack::Strike { damage }
}

/// The troll's health and the elf's.
fn health(battle: &Battle) -> Vec<u32> {
    battle.units.values().map(|unit| unit.health).collect()
}

#[test]
fn the_first_releases_save_loads_in_the_second() {
    let races = release2::races();
    let (battle, _) = load(&races).unwrap();
    let (wren, grub) = (battle.turns[0], battle.turns[1]);
    let (elf, troll) = (&battle.units[wren], &battle.units[grub]);
    assert_eq!([(&*elf.name, elf.health), (&*troll.name, troll.health)], [("Wren", 90), ("Grub", 120)]);
    assert!(Rc::ptr_eq(&troll.race, &races.find("troll").unwrap()));

    let flaming = Attack::Enchanted(Box::new(strike(30)), Spell::Ignite { turns: 2 });
    assert_eq!(elf.hand, [Card::Attack(flaming), Card::Attack(strike(15))]);
    assert_eq!(troll.hand[0], Card::Combo(vec![Card::Attack(strike(15)), Card::Spell(Spell::Drain)]));

    assert_eq!(format!("{:?}", elf.effects[1]), format!("{:?}", Burn { owner: grub, turns: 1, heat: 10 }));
    assert_eq!(format!("{:?}", troll.effects), format!("{:?}", [Leech { owner: wren, amount: 10 }]));
}

#[test]
fn an_effect_feeds_its_owner_and_not_the_unit_in_a_fallen_owners_slot() {
    let (mut battle, _) = load(&release2::races()).unwrap();
    battle.play_turn().unwrap();
    assert_eq!(health(&battle), [120 - (30 - 5), 90 - 10]);
    battle.play_turn().unwrap();
    assert_eq!(health(&battle), [95 - 10 - 12, 80 - 15 + 10]);
}

#[test]
fn a_battle_that_is_saved_on_every_turn_plays_on_the_same() {
    let races = release2::races();
    let [mut unsaved, mut saved] = [(); 2].map(|()| {
        let (mut battle, _) = load(&races).unwrap();
        battle.units[battle.turns[0]].hand.push_front(Card::Spell(Spell::Shield));
        battle
    });
    let mut turns = 0;
    while let Some(card) = unsaved.play_turn() {
        (saved, _) = Loader::new().lend(&races).from_bytes(&savegame::to_bytes(&saved).unwrap()).unwrap();
        assert_eq!((saved.play_turn(), saved.to_string()), (Some(card), unsaved.to_string()));
        turns += 1;
    }
    assert_eq!(turns, 5);
}

#[test]
fn a_race_that_the_registry_lacks_is_named() {
    assert_mentions(&load(&Races::new(&[("elf", 0)])).err().unwrap(), &["no race is named `troll`"]);
}

#[test]
fn the_committed_save_is_what_the_first_release_writes() {
    let committed = SaveFile::open(save_path(), savegame::Limits::default()).unwrap().digest().unwrap();
    assert_eq!(committed, savegame::digest(&release1::played(&release1::races())).unwrap());
}
