use savegame_test_support::reload;

use crate::release5::{Gold, Hero, Name, Pet, Point, Spell, Weapon};
use crate::{release1, release2, release3, release4, release5, save_path};

fn committed(release: u32) -> Hero {
    savegame::load(save_path(release)).unwrap()
}

fn chant(text: &str, seconds: f32) -> Spell {
    Spell::Chant { text: text.into(), seconds }
}

#[test]
fn the_first_releases_save_goes_through_every_step() {
    let hero = committed(1);
    assert_eq!(hero.name, Name { given: "Wren".into(), title: None });
    assert_eq!((hero.health, hero.mana, hero.defence, hero.burden), (120, 6, 3, 5));
    assert_eq!((hero.gold, hero.weapon, hero.pet), (Gold(30), Weapon::Fists, None));
    assert_eq!(hero.spells, [Spell::Firebolt, Spell::Firebolt, chant("Begone", 6.0)]);
    assert_eq!(hero.trail, [Point(0.5, 0.5), Point(1.5, 0.5)]);
    assert_eq!(hero.pack.get(hero.held).unwrap().name, "torch");
}

#[test]
fn later_saves_go_through_only_the_steps_after_them() {
    let hero = committed(2);
    assert_eq!((hero.health, hero.mana, hero.defence, &*hero.looks.hair), (3000, 25, 9, "red"));
    assert_eq!(hero.weapon, Weapon::Sword { damage: 6 });

    let hero = committed(3);
    assert_eq!((hero.health, hero.defence, hero.spells), (4500, 14, vec![chant("Rise", 18.0)]));
    assert_eq!(hero.pet, Some(Pet { name: "Moss".into(), loyalty: 80 }));

    let hero = committed(4);
    assert_eq!((hero.health, hero.name.title.as_deref()), (5125, Some("the Bold")));
    assert_eq!((hero.weapon, hero.trail), (Weapon::Bow { arrows: 40 }, vec![Point(2.25, 7.75)]));

    assert_eq!(committed(5), release5::played());
}

#[test]
fn a_player_who_took_every_update_has_the_same_hero_as_one_who_skipped_them() {
    let second: release2::Hero = reload(&release1::played());
    let third: release3::Hero = reload(&second);
    let fourth: release4::Hero = reload(&third);
    assert_eq!(reload::<Hero>(&fourth), committed(1));
}
