//! Numbers, strings, options, tuples, arrays and pointers.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use savegame::{ErrorKind, Load, Save};
use savegame_test_support::{assert_round_trip, refusal, reload};

use crate::{bytes, on_stack_of};

#[test]
fn integers_keep_their_extremes_alone_and_in_bulk() {
    macro_rules! check {
        ($($type:ty),*) => {$(
            let values = [<$type>::MIN, <$type>::MIN + 1, 0, 1, <$type>::MAX / 2, <$type>::MAX - 1, <$type>::MAX];
            values.iter().for_each(assert_round_trip);
            assert_round_trip(&values);
            assert_round_trip(&values.repeat(50));
        )*};
    }
    check!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
}

#[test]
fn floats_load_bit_for_bit() {
    let singles = [0, 0x8000_0000, 1, 0x7f80_0000, 0xff80_0000, 0x7fc0_0001, 0x7f80_0001, u32::MAX];
    assert_eq!(reload::<[f32; 8]>(&singles.map(f32::from_bits)).map(f32::to_bits), singles);
    let doubles = [0, 1 << 63, 1, 0x7ff << 52, 0xfff << 52, (0xfff << 51) + 5, (0x7ff << 52) + 1, u64::MAX];
    assert_eq!(reload::<[f64; 8]>(&doubles.map(f64::from_bits)).map(f64::to_bits), doubles);
}

#[test]
fn flags_and_characters_round_trip() {
    assert_round_trip(&vec![true, false, false, true]);
    assert_round_trip(&['\0', 'é', '\u{d7ff}', '\u{e000}', '🦀', char::MAX]);
}

#[test]
fn every_kind_of_string_loads_as_every_other() {
    for text in ["", "a", "nul\0inside", "żółw 🐢", &"long ".repeat(300_000)] {
        let saved = bytes(text);
        assert_eq!(bytes(&String::from(text)), saved);
        assert_eq!(bytes(&Box::<str>::from(text)), saved);
        assert_eq!(bytes(&Arc::<str>::from(text)), saved);
        assert_eq!(bytes(&Cow::Borrowed(text)), saved);
        let all: (String, Box<str>, Rc<str>, Arc<str>, Cow<str>) = reload(&(text, text, text, text, text));
        assert_eq!([&*all.0, &*all.1, &*all.2, &*all.3, &*all.4], [text; 5]);
    }
}

#[test]
fn nested_options_stay_distinct() {
    assert_round_trip(&vec![None, Some(None), Some(Some(None)), Some(Some(Some(())))]);
}

#[test]
fn tuples_of_up_to_sixteen_round_trip() {
    assert_round_trip(&());
    assert_round_trip(&(7u8,));
    assert_round_trip(&((1u8, "a".to_owned()), ((), (2.5f32, 'c'))));
    type Sixteen = (u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8);
    let t: Sixteen = (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    let t: Sixteen = reload(&t);
    let all = [t.0, t.1, t.2, t.3, t.4, t.5, t.6, t.7, t.8, t.9, t.10, t.11, t.12, t.13, t.14, t.15];
    assert_eq!(all, std::array::from_fn(|index| index as u8));
}

#[test]
fn arrays_of_any_length_round_trip() {
    assert_round_trip(&[0u8; 0]);
    assert_round_trip(&vec![[(); 3]; 2]);
    assert_round_trip(&std::array::from_fn::<String, 33, _>(|index| index.to_string()));
    assert_round_trip(&std::array::from_fn::<[Option<i16>; 3], 257, _>(|index| [Some(index as i16), None, Some(-1)]));
}

#[test]
fn an_array_does_not_load_at_another_length() {
    assert_eq!(refusal::<[u8; 4]>(&[1u8; 3]).kind(), ErrorKind::Mismatch);
    assert_eq!(refusal::<[u8; 2]>(&[1u8; 3]).kind(), ErrorKind::Mismatch);
}

fn boxed<T, const N: usize>(element: impl Fn(usize) -> T) -> Box<[T; N]> {
    (0..N).map(element).collect::<Box<[T]>>().try_into().ok().unwrap()
}

#[test]
fn large_boxed_arrays_load_on_a_small_stack() {
    #[derive(Save, Load, PartialEq)]
    struct Tile {
        kind: u32,
        lit: bool,
    }

    #[derive(Save, Load, PartialEq)]
    struct Level {
        heights: Box<[u32; 1 << 18]>,
        ground: Box<[[u16; 1024]; 1024]>,
        voxels: Option<Box<[[[u8; 64]; 64]; 128]>>,
        tiles: Box<[Tile; 1 << 16]>,
    }

    on_stack_of(256, || {
        let level = Level {
            heights: boxed(|index| index as u32),
            ground: boxed(|row| [row as u16; 1024]),
            voxels: Some(boxed(|layer| [[layer as u8; 64]; 64])),
            tiles: boxed(|index| Tile { kind: index as u32, lit: index % 3 == 0 }),
        };
        assert!(reload::<Level>(&level) == level);
    });
}

#[test]
fn pointers_are_stored_as_what_they_point_at() {
    let mut value = (3u8, "three".to_owned());
    let saved = bytes(&value);
    assert_eq!(bytes(&&&value), saved);
    assert_eq!(bytes(&Box::new(value.clone())), saved);
    assert_eq!(bytes(&Cow::Borrowed(&value)), saved);
    assert_eq!(bytes(&&mut value), saved);
    assert_eq!(**reload::<Box<Box<(u8, String)>>>(&value), value);
    assert_eq!(*reload::<Cow<[u16]>>(&[1u16, 2][..]), [1, 2]);
}
