//! Ranges. An inclusive end is named `last`, so that it cannot be misread as an exclusive `end`.

use core::range::RangeInclusive as CopyRange;
use std::any::Any;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

use super::generic::generic_codec;
use crate::error::{Error, Result};
use crate::impls::proxies::through;

mod stored {
    crate::impls::proxies::stand_ins! {
        pub struct Range<T> { pub start: T, pub end: T }
        pub struct RangeFrom<T> { pub start: T }
        pub struct RangeTo<T> { pub end: T }
        pub struct RangeToInclusive<T> { pub last: T }
        pub struct RangeInclusive<T> { pub start: T, pub last: T, pub exhausted: bool }
    }
}

macro_rules! ranges {
    ($($Range:ident { $($field:ident as $stored:ident),* })*) => {$(
        generic_codec!(
            $Range<T: A K> as stored::$Range,
            save: |range| stored::$Range { $($stored: through(&range.$field)),* },
            load: |range| $Range { $($field: range.$stored.0),* },
            parts: |part| [$($Range { $field: part, .. } => A),*],
        );
    )*};
}

ranges! {
    Range { start as start, end as end }
    RangeFrom { start as start }
    RangeTo { end as end }
    RangeToInclusive { end as last }
}

generic_codec!(
    RangeInclusive<T: A K>: Clone as stored::RangeInclusive,
    save: |range| stored::RangeInclusive {
        start: through(range.start()),
        last: through(range.end()),
        exhausted: is_exhausted(range),
    },
    load: |range| match range.exhausted {
        true => exhaust(range.start.0..=range.last.0)?,
        false => range.start.0..=range.last.0,
    },
    // Its ends cannot be borrowed mutably, so they are walked in a copy.
    walk: |range, walker| {
        if A::REFS.any() {
            let (mut start, mut last) = range.clone().into_inner();
            if walker.changes(|walker| [&mut start, &mut last].into_iter().for_each(|end| A::walk(end, walker))) {
                *range = start..=last;
            }
        }
    },
    walk_shared: { [range.start(), range.end()].into_iter().for_each(|end| A::walk_shared(end, walker)) },
);

// The newer inclusive range is no iterator, so it is never exhausted. It swaps with the older.
generic_codec!(
    CopyRange<T: A K> as stored::RangeInclusive,
    save: |range| stored::RangeInclusive { start: through(&range.start), last: through(&range.last), exhausted: false },
    load: |range| match range.exhausted {
        true => return Err(cannot_be_exhausted()),
        false => CopyRange { start: range.start.0, last: range.last.0 },
    },
    parts: |part| [CopyRange { start: part, .. } => A, CopyRange { last: part, .. } => A],
);

/// A range that has been iterated to its end keeps `start == end`, but yields nothing more.
fn is_exhausted<T>(range: &RangeInclusive<T>) -> bool {
    matches!(range.end_bound(), Bound::Excluded(_))
}

/// Only iterating sets the flag, and the trait that allows it is unstable, so its types are listed.
#[cold]
fn exhaust<T: 'static>(mut range: RangeInclusive<T>) -> Result<RangeInclusive<T>> {
    macro_rules! take_last_step {
        ($($type:ty),*) => {$(
            if let Some(steps) = <dyn Any>::downcast_mut::<RangeInclusive<$type>>(&mut range) {
                steps.next();
                if RangeInclusive::is_empty(steps) {
                    return Ok(range);
                }
            }
        )*};
    }
    take_last_step!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, char, Ipv4Addr, Ipv6Addr);
    Err(cannot_be_exhausted())
}

#[cold]
fn cannot_be_exhausted() -> Error {
    Error::invalid(
        "this range was saved as iterated to its end, which a range of this type, with these ends, cannot be",
    )
}
