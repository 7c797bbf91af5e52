//! What a step's expressions see, and the order in which they run.

use savegame::{ErrorKind, Load, LoadContext, Loader, Save};
use savegame_test_support::{assert_mentions, refusal, reload};

use crate::reload_with;

#[derive(Save)]
struct Old {
    hp: u8,
    name: String,
}

fn old() -> Old {
    Old { hp: 5, name: "Ash".into() }
}

#[test]
fn a_step_runs_defaults_then_conversions_then_migrations() {
    #[derive(Load, Debug, PartialEq)]
    #[migrate(2, log.push(format!("migrate saw {health} and {name}")))]
    #[removed(2, name: String)]
    #[migrate(2, log.push("second".into()))]
    struct New {
        #[until(2, name = "hp", ty = u8, convert = |old| f32::from(old) + 0.5)]
        health: f32,
        #[since(2, default = vec![format!("default saw {hp}")])]
        log: Vec<String>,
    }
    assert_eq!(reload::<New>(&old()).log, ["default saw 5", "migrate saw 5.5 and Ash", "second"]);
}

#[test]
fn a_step_sees_the_names_and_types_of_its_own_time() {
    #[derive(Load, Debug, PartialEq)]
    #[migrate(2, hp = hp.wrapping_mul(100))]
    #[migrate(4, health *= 100)]
    struct New {
        #[until(3, name = "hp", ty = u8)]
        health: u32,
        name: String,
    }
    assert_eq!(reload::<New>(&old()).health, 24_400);
}

#[test]
fn a_removed_field_may_be_moved_and_a_live_one_replaced() {
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, name: String)]
    #[migrate(3, titles = titles.into_iter().map(|name| name + "!").collect())]
    struct New {
        hp: u8,
        #[since(2, default = name.len())]
        length: usize,
        #[since(2, default = vec![name])]
        titles: Vec<String>,
    }
    assert_eq!(reload::<New>(&old()), New { hp: 5, length: 3, titles: vec!["Ash!".into()] });
}

#[test]
fn a_function_may_share_a_fields_name() {
    fn hp(name: &str) -> u8 {
        name.len() as u8
    }
    #[derive(Load)]
    #[migrate(2, name = hp(&name).to_string())]
    #[migrate(3, hp += Self::hp())]
    struct New {
        hp: u8,
        name: String,
    }
    impl New {
        fn hp() -> u8 {
            10
        }
    }
    let loaded: New = reload(&old());
    assert_eq!((loaded.hp, &*loaded.name), (15, "3"));
}

#[test]
fn return_leaves_only_the_expression() {
    #[derive(Load)]
    #[migrate(2, { if hp < 10 { return; } hp = 0 })]
    #[migrate(3, hp += 1)]
    struct New {
        hp: u8,
        #[until(2, ty = String, convert = |old| -> usize { if old.is_empty() { return 99; } old.len() })]
        name: usize,
    }
    let loaded: [New; 2] = reload(&[old(), Old { hp: 50, name: String::new() }]);
    assert_eq!(loaded.map(|new| (new.hp, new.name)), [(6, 3), (1, 99)]);
}

#[test]
fn a_closure_gets_the_context() {
    #[derive(Load)]
    #[migrate(2, |cx: &mut LoadContext| cx.get::<Vec<String>>()?.push(name.clone()))]
    struct New {
        hp: u8,
        name: String,
        #[since(3, default = |cx| cx.get::<Vec<String>>()?.concat())]
        seen: String,
    }
    let (loaded, _) = reload_with::<New>(Loader::new().context(vec![String::from("Sir ")]), &old());
    assert_eq!((loaded.hp, &*loaded.name, &*loaded.seen), (5, "Ash", "Sir Ash"));
    assert_mentions(&refusal::<New>(&old()), &["#[migrate(2)]", "Loader::context"]);
}

#[test]
fn a_question_mark_fails_the_load_with_the_path_the_attribute_and_the_cause() {
    #[derive(Load, Debug, PartialEq)]
    #[migrate(3, hp = hp.checked_sub(6).ok_or("too weak")?)]
    struct New {
        hp: u8,
        name: String,
        #[since(2, default = name.parse()?)]
        number: u8,
    }
    let error = refusal::<Vec<New>>(&vec![old()]);
    assert_eq!((error.kind(), error.path()), (ErrorKind::Custom, "[0].number"));
    assert_mentions(&error, &["#[since(2)]", "invalid digit"]);
    assert!(error.cause().unwrap().is::<std::num::ParseIntError>());

    let error = refusal::<Vec<New>>(&vec![Old { hp: 5, name: "1".into() }]);
    assert_eq!(error.to_string(), "[0]: in `#[migrate(3)]`: too weak");
}

#[test]
fn children_are_current_when_their_parents_steps_run() {
    #[derive(Save)]
    struct OldTeam {
        leader: Old,
    }
    #[derive(Load)]
    #[migrate(9, health *= 2)]
    #[removed(9, name)]
    struct Member {
        #[until(9, name = "hp")]
        health: u8,
    }
    #[derive(Load)]
    struct Team {
        leader: Member,
        #[since(2, default = leader.health)]
        strength: u8,
    }
    let team: Team = reload(&OldTeam { leader: old() });
    assert_eq!((team.leader.health, team.strength), (10, 10));
}
