//! Adding, renaming and removing variants, and changing their fields.

use savegame::{ErrorKind, Load, Loader, Save};
use savegame_test_support::{assert_mentions, assert_round_trip, refusal, reload};

use crate::reload_with;

#[derive(Save, Load, Debug, PartialEq)]
enum Old {
    Raw,
    Sonic { pitch: u8 },
    Say(String),
}

fn all() -> [Old; 3] {
    [Old::Raw, Old::Sonic { pitch: 3 }, Old::Say("hi".into())]
}

#[test]
fn adding_reordering_and_configuring_variants_is_free() {
    #[derive(Save, Load, Debug, PartialEq)]
    enum New {
        Say(String),
        #[cfg(not(test))]
        Debug,
        #[since(7)]
        Fire(u8),
        Sonic {
            pitch: u8,
        },
        Raw,
    }
    let (loaded, report) = reload_with::<[New; 3]>(Loader::new(), &all());
    assert_eq!(loaded, [New::Raw, New::Sonic { pitch: 3 }, New::Say("hi".into())]);
    assert!(report.is_empty(), "{report}");
    // The version did not rise, so the earlier build fails only on a value that it does not know.
    assert_eq!(reload::<[Old; 3]>(&loaded), all());
    let error = refusal::<Vec<Old>>(&vec![New::Raw, New::Fire(1)]);
    assert_eq!((error.kind(), error.path()), (ErrorKind::Mismatch, "[1]"));
    assert_mentions(&error, &["`Old` has no variant `Fire`", "#[removed(2, Fire => ", "#[until(2, name = \"Fire\")]"]);
}

#[test]
fn variants_swap_names_in_one_step() {
    #[derive(Save, Load, Debug, PartialEq)]
    enum New {
        #[until(2, name = "Say")]
        Raw(String),
        #[until(2, name = "Raw")]
        Say,
    }
    assert_eq!(reload::<[New; 2]>(&[Old::Raw, Old::Say("hi".into())]), [New::Say, New::Raw("hi".into())]);
    assert_round_trip(&[New::Say, New::Raw("ho".into())]);
}

#[test]
fn a_name_that_was_given_up_beats_a_new_variant_of_that_name() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[removed(2, Sonic => Plain)]
    enum New {
        Raw,
        Sonic(f32),
        #[until(2, name = "Raw")]
        Plain,
    }
    assert_eq!(reload::<[New; 2]>(&[Old::Raw, Old::Sonic { pitch: 1 }]), [New::Plain, New::Plain]);
    assert_round_trip(&[New::Raw, New::Sonic(0.5), New::Plain]);
}

#[test]
fn a_variants_fields_evolve_under_the_enums_version() {
    #[derive(Save, Load, Debug, PartialEq)]
    enum New {
        Raw(#[since(2, default = 1)] u8),
        #[removed(3, pitch: u8)]
        #[migrate(3, assert_eq!(pitch, 3))]
        Sonic,
        #[migrate(4, text.push('!'))]
        Say {
            #[until(2, name = "0")]
            text: String,
        },
    }
    let (loaded, report) = reload_with::<[New; 3]>(Loader::new(), &all());
    assert_eq!(loaded, [New::Raw(1), New::Sonic, New::Say { text: "hi!".into() }]);
    assert_eq!(report.to_string(), "migrated New from version 1 to 4\n");
    assert_round_trip(&loaded);
}

#[test]
fn a_removed_variant_becomes_another_as_that_was_then_and_later_steps_apply() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[removed(3, Sonic => Raw, Say(text: String) => Talk { text, ttl: 200 })]
    enum New {
        Raw,
        #[until(5, name = "Talk")]
        #[migrate(3, ttl = 0)]
        #[migrate(6, ticks *= 60)]
        Speak {
            text: String,
            #[until(4, name = "ttl", ty = u8)]
            ticks: u32,
            #[since(4, default = text.len())]
            width: usize,
        },
    }
    let (loaded, report) = reload_with::<[New; 3]>(Loader::new(), &all());
    assert_eq!(loaded, [New::Raw, New::Raw, New::Speak { text: "hi".into(), ticks: 12_000, width: 2 }]);
    assert_eq!(report.dropped, ["[].Sonic.pitch"]);
}

#[test]
fn a_replacement_may_itself_be_removed_later() {
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, Raw => Sonic { pitch: 50 })]
    #[removed(3, Say(String) => Sonic { pitch: _0.len() as u8 })]
    #[removed(5, #[migrate(4, pitch += 1)] Sonic { pitch: u8 } => Noise(pitch.into()))]
    enum New {
        Noise(u32),
    }
    assert_eq!(reload::<[New; 3]>(&all()), [New::Noise(51), New::Noise(4), New::Noise(3)]);
}

#[test]
fn a_removed_variant_lists_only_the_fields_that_it_uses() {
    #[derive(Save)]
    enum Before {
        Shot(Old, u8, Old),
        Hit { by: Old, damage: u8 },
    }
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, Shot(_, damage: u8, ..) => Hurt(damage), Hit { damage: u8, .. } => Self::Hurt(damage + 1))]
    enum After {
        Hurt(u8),
    }
    let before = [Before::Shot(Old::Raw, 4, Old::Say("ow".into())), Before::Hit { by: Old::Raw, damage: 6 }];
    assert_eq!(reload::<[After; 2]>(&before), [After::Hurt(4), After::Hurt(7)]);
}

#[test]
fn a_replacement_may_use_the_context_and_fail() {
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, Say(text: String) => Count(text.parse()?), Raw => Count(|cx| *cx.get::<u8>()?))]
    enum New {
        Count(u8),
    }
    let (loaded, _) = reload_with::<[New; 2]>(Loader::new().context(8u8), &[Old::Raw, Old::Say("7".into())]);
    assert_eq!(loaded, [New::Count(8), New::Count(7)]);
    assert_mentions(&refusal::<New>(&Old::Say("many".into())), &["Say", "#[removed(2)]", "invalid digit"]);
}
