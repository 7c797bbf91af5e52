//! std's enums, wrappers, ranges, times, paths and addresses.

use std::borrow::Cow;
use std::cmp::{Ordering, Reverse};
use std::convert::Infallible;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::marker::PhantomData;
use std::net::{IpAddr, SocketAddr, SocketAddrV6};
use std::num::{NonZero, Saturating, Wrapping};
use std::ops::{Bound, ControlFlow, Range, RangeInclusive, RangeTo};
use std::path::{Path, PathBuf};
use std::sync::atomic::*;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use savegame::{ErrorKind, Load, Save};
use savegame_test_support::{assert_mentions, assert_round_trip, refusal, reload};

use crate::{Holder, bytes, refusal_in_field};

#[test]
fn every_variant_of_stds_enums_round_trips() {
    assert_round_trip(&vec![Ok(1u8), Err("no".to_owned()), Ok(2)]);
    assert_round_trip(&[Ok::<u8, u8>(1), Err(1)]);
    assert_round_trip(&[ControlFlow::Break(1u8), ControlFlow::Continue('c')]);
    assert_round_trip(&[Bound::Included(1u8), Bound::Excluded(1), Bound::Unbounded]);
    assert_round_trip(&[Ordering::Less, Ordering::Equal, Ordering::Greater]);
    assert_round_trip(&(Ok::<u8, Infallible>(4), Vec::<Infallible>::new()));
}

#[test]
fn a_type_can_hold_itself_through_a_result() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Attempt(Result<u8, Box<Attempt>>);
    assert_round_trip(&Attempt(Err(Box::new(Attempt(Err(Box::new(Attempt(Ok(3)))))))));
}

#[test]
fn no_stored_value_loads_as_infallible() {
    assert_eq!(refusal::<Infallible>(&Ordering::Less).kind(), ErrorKind::Mismatch);
}

#[test]
fn a_phantom_asks_nothing_of_its_parameter() {
    #[derive(Save, Load)]
    struct Typed<T>(u8, PhantomData<T>);
    assert_eq!(reload::<Typed<std::time::Instant>>(&Typed::<std::fs::File>(9, PhantomData)).0, 9);
    assert_round_trip(&PhantomData::<str>);
}

#[test]
fn wrappers_are_stored_as_their_value() {
    assert_round_trip(&(Wrapping(u8::MAX), Saturating(i64::MIN), Reverse("z".to_owned())));
    assert_eq!(bytes(&(Wrapping(1u8), Saturating(2i64), Reverse("z"))), bytes(&(1u8, 2i64, "z")));
}

#[test]
fn atomics_are_stored_as_their_value() {
    macro_rules! check {
        ($($Atomic:ident $value:expr),*) => {$(
            assert_eq!(bytes(&$Atomic::new($value)), bytes(&$value));
            assert_eq!(reload::<$Atomic>(&$value).into_inner(), $value);
        )*};
    }
    check!(AtomicBool true, AtomicU8 u8::MAX, AtomicU16 u16::MAX, AtomicU32 u32::MAX, AtomicU64 u64::MAX);
    check!(AtomicI8 i8::MIN, AtomicI16 i16::MIN, AtomicI32 i32::MIN, AtomicI64 i64::MIN);
    check!(AtomicUsize usize::MAX, AtomicIsize isize::MIN);
}

#[test]
fn non_zero_is_its_integer_and_refuses_zero() {
    macro_rules! check {
        ($($type:ty),*) => {$(
            assert_round_trip(&[NonZero::<$type>::MIN, NonZero::<$type>::MAX]);
            assert_eq!(bytes(&NonZero::<$type>::MAX), bytes(&<$type>::MAX));
            let error = refusal_in_field::<$type, NonZero<$type>>(1, 0);
            assert_eq!((error.kind(), error.path()), (ErrorKind::InvalidValue, "held[1]"));
            assert_mentions(&error, &["cannot be 0", concat!("ty = ", stringify!($type))]);
        )*};
    }
    check!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
}

#[test]
fn every_range_round_trips() {
    let (low, high) = (-3i32, 8i32);
    assert_round_trip(&(low..high, high..low, low..=high, high..=low, low.., ..high, ..=high, ..));
    assert_round_trip(&(0.5f32..=1.5, "a".to_owned().."b".to_owned()));
}

#[test]
fn both_inclusive_ranges_share_a_shape() {
    let newer = core::range::RangeInclusive { start: 2u8, last: 5 };
    assert_round_trip(&newer);
    assert_eq!(bytes(&newer), bytes(&(2u8..=5)));
}

#[test]
fn an_inclusive_end_does_not_load_as_an_exclusive_one() {
    assert_eq!(refusal::<Range<u8>>(&(1u8..=2)).kind(), ErrorKind::Mismatch);
    assert_eq!(refusal::<RangeInclusive<u8>>(&(1u8..2)).kind(), ErrorKind::Mismatch);
    assert_eq!(refusal::<RangeTo<u8>>(&(..=2u8)).kind(), ErrorKind::Mismatch);
}

#[test]
fn a_range_that_is_being_iterated_continues() {
    let mut waves = 253u8..=255;
    for _ in 0..5 {
        assert_round_trip(&waves);
        assert!(reload::<RangeInclusive<u8>>(&waves).eq(waves.clone()));
        waves.next();
    }
    let mut letters = 'a'..='c';
    letters.nth_back(7);
    assert_eq!(reload::<RangeInclusive<char>>(&letters).next(), None);
}

#[test]
fn a_range_that_cannot_be_exhausted_is_refused() {
    #[derive(Save)]
    struct Stored<T> {
        start: T,
        last: T,
        exhausted: bool,
    }
    let errors = [
        refusal::<RangeInclusive<u8>>(&Stored { start: 1u8, last: 9, exhausted: true }),
        refusal::<RangeInclusive<f32>>(&Stored { start: 1f32, last: 1.0, exhausted: true }),
        refusal::<core::range::RangeInclusive<u8>>(&Stored { start: 1u8, last: 1, exhausted: true }),
    ];
    assert_eq!(errors.map(|error| error.kind()), [ErrorKind::InvalidValue; 3]);
}

#[test]
fn durations_and_times_keep_every_nanosecond() {
    assert_round_trip(&[Duration::ZERO, Duration::new(1, 999_999_999), Duration::MAX]);
    for offset in [Duration::ZERO, Duration::from_nanos(100), Duration::from_secs(1), Duration::new(1 << 32, 500)] {
        assert_round_trip(&[UNIX_EPOCH + offset, UNIX_EPOCH - offset]);
    }
}

#[derive(Save)]
struct StoredTime {
    unix_secs: i64,
    nanos: u32,
}

#[test]
fn a_whole_second_of_nanoseconds_is_refused() {
    #[derive(Save)]
    struct Stored {
        secs: u64,
        nanos: u32,
    }
    let nanos = 1_000_000_000;
    for error in [
        refusal_in_field::<_, Duration>(Stored { secs: 0, nanos: 0 }, Stored { secs: u64::MAX, nanos }),
        refusal_in_field::<_, SystemTime>(StoredTime { unix_secs: 0, nanos: 0 }, StoredTime { unix_secs: -1, nanos }),
    ] {
        assert_eq!((error.kind(), error.path()), (ErrorKind::InvalidValue, "held[1].nanos"));
    }
}

#[test]
fn the_farthest_times_load_exactly_or_are_refused() {
    for (unix_secs, nanos) in [(i64::MIN, 0), (i64::MIN, 100), (i64::MAX, 999_999_900)] {
        let stored = StoredTime { unix_secs, nanos };
        match savegame::from_bytes::<SystemTime>(&bytes(&stored)) {
            Ok(time) => assert_eq!(crate::digest(&time), crate::digest(&stored)),
            Err(error) => assert_eq!(error.kind(), ErrorKind::InvalidValue),
        }
    }
}

#[test]
fn paths_are_stored_as_strings() {
    let text = "mods/żółw//..\\skin.png";
    let (path, os) = (Path::new(text), OsStr::new(text));
    assert_eq!(bytes(&(path, path.to_owned(), os, os.to_owned())), bytes(&(text, text, text, text)));
    let all: (PathBuf, Box<Path>, Cow<Path>, OsString, Box<OsStr>) = reload(&(text, text, text, text, text));
    assert_eq!([all.0.as_os_str(), all.1.as_os_str(), all.2.as_os_str(), &all.3, &all.4], [os; 5]);
}

#[cfg(unix)]
#[test]
fn a_path_that_is_not_unicode_fails_to_save() {
    use std::os::unix::ffi::OsStrExt;
    let held = [Path::new("fine"), Path::new(OsStr::from_bytes(b"caf\xe9"))];
    let error = savegame::to_bytes(&Holder { held }).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Unsavable, "held[1]"));
    assert_mentions(&error, &["caf\\xE9", "not Unicode", "adapter"]);
}

#[test]
fn c_strings_keep_any_byte_but_zero() {
    assert_round_trip(&Holder { held: (c"caf\xe9".to_owned(), Box::<CStr>::from(c"")) });
    let error = refusal_in_field::<_, CString>(vec![1u8], vec![1, 2, 0]);
    assert_eq!((error.kind(), error.path()), (ErrorKind::InvalidValue, "held[1][2]"));
}

#[test]
fn addresses_round_trip() {
    assert_round_trip(&["192.0.2.7", "2001:db8::1"].map(|text| text.parse::<IpAddr>().unwrap()));
    let scoped = SocketAddrV6::new("2001:db8::2".parse().unwrap(), 7777, 5, 9);
    assert_round_trip(&["192.0.2.7:34197".parse().unwrap(), SocketAddr::V6(scoped)]);
}
