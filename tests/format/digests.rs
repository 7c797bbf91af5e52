//! Digests, which no release may change.

use std::collections::HashMap;

use savegame::Save;
use twox_hash::XxHash3_128;

use crate::hex;

fn part(bytes: &str) -> Vec<u8> {
    [&[1][..], &XxHash3_128::oneshot(&hex(bytes)).to_le_bytes()].concat()
}

#[test]
fn a_digest_is_the_hash_of_the_places_and_of_each_columns_parts() {
    #[derive(Save)]
    struct Sign {
        text: Vec<&'static str>,
        lit: Option<u8>,
    }

    let places = hex("06 01 02 04 'text' 03 'lit' 00 01 03 | 01 02 | 8e | 00 04 | 81");
    let columns = [part("01000000"), vec![0], part("03000000"), part("'oak'"), part("00"), vec![0], vec![0, 0]];
    let expected = XxHash3_128::oneshot(&[places, columns.concat()].concat());
    assert_eq!(savegame::digest(&Sign { text: vec!["oak"], lit: None }).unwrap(), expected);
}

#[test]
fn pinned_digests() {
    let digests = [
        savegame::digest(&()),
        savegame::digest(&7u8),
        savegame::digest(&(usize::MAX >> (usize::BITS - 32), -0.0f32, "é")),
        savegame::digest(&HashMap::from([("b", Ok(1u8)), ("a", Err(-1i128))])),
        savegame::digest(&(0..400_000u64).collect::<Vec<_>>()),
    ];
    let expected = [
        "4417e50c7b9324c6bf99a53001e4f61c",
        "7c8836a35dc1b5e6bfd951b187edbb26",
        "7cd918c4bdf3f22bc9caef817c1b129b",
        "e67a92472a374833856b09a41b1a2cc9",
        "6b07e3af49bd6f1a94906df04ff1e8ab",
    ];
    assert_eq!(digests.map(|digest| format!("{:032x}", digest.unwrap())), expected);
}

#[test]
fn type_names_are_left_out_and_field_names_and_versions_are_not() {
    #[derive(Save)]
    struct Chest {
        gold: u8,
    }
    #[derive(Save)]
    struct Crate {
        gold: u8,
    }
    #[derive(Save)]
    struct Purse {
        coins: u8,
    }
    #[derive(Save)]
    struct Later {
        #[since(2)]
        gold: u8,
    }

    let chest = savegame::digest(&Chest { gold: 7 }).unwrap();
    assert_eq!(savegame::digest(&Crate { gold: 7 }).unwrap(), chest);
    assert_ne!(savegame::digest(&Purse { coins: 7 }).unwrap(), chest);
    assert_ne!(savegame::digest(&Later { gold: 7 }).unwrap(), chest);
}
