//! Files from before the game used this library.

use savegame::{ErrorKind, Load, Loader, Save};
use savegame_test_support::assert_mentions;

#[derive(serde::Deserialize, Save)]
struct Json {
    hp: u8,
}

#[derive(Save)]
struct Text {
    #[until(2, name = "hp")]
    health: u8,
}

#[derive(Save, Load, Debug, PartialEq)]
#[migrate(3, health *= 10)]
struct Player {
    #[until(2, name = "hp")]
    #[until(3, ty = u8)]
    health: u32,
}

fn loader() -> Loader {
    Loader::new().game("hollow", 3..=4).legacy(|bytes| serde_json::from_slice::<Json>(bytes)).legacy(|bytes| {
        String::from_utf8_lossy(bytes).trim_start_matches("health ").parse().map(|health| Text { health })
    })
}

#[test]
fn each_parsers_value_loads_through_the_history() {
    for (file, from) in [(r#"{"hp": 7}"#, 1), ("health 7", 2)] {
        let (player, report) = loader().from_bytes::<Player>(file.as_bytes()).unwrap();
        assert_eq!((player.health, report.legacy, report.migrated[0].from), (70, true, from));
    }
}

#[test]
fn a_file_that_no_parser_reads_gives_each_ones_reason() {
    let error = loader().from_bytes::<Player>(b"<player/>").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotASave);
    assert_mentions(&error, &["expected value", "invalid digit"]);
}

#[test]
fn our_own_files_never_reach_a_parser_even_when_damaged() {
    let mut loader = Loader::new().legacy(|_| Ok::<_, String>(Json { hp: 1 }));
    let bytes = savegame::to_bytes(&Player { health: 5 }).unwrap();
    let (player, report) = loader.from_bytes::<Player>(&bytes).unwrap();
    assert_eq!((player.health, report.legacy), (5, false));
    for damaged in [&[][..], &[0; 64], &bytes[..3], &bytes[..bytes.len() - 1]] {
        assert!(loader.from_bytes::<Player>(damaged).is_err(), "{damaged:?} loaded");
    }
}

#[test]
fn an_old_type_that_the_history_does_not_describe_is_a_mismatch() {
    #[derive(Save)]
    struct Other {
        life: u8,
    }
    let error = Loader::new().legacy(|_| Ok::<_, String>(Other { life: 1 })).from_bytes::<Player>(b"1").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    assert_mentions(&error, &["`life`"]);
}
