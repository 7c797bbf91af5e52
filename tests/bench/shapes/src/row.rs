//! One row of the table: our save and load of some data, and what they are measured against.

use std::hint::black_box;
use std::time::Duration;

use racing::{Bitcode, Codec, Savegame, Work, race, timed};
use savegame::{Load, Save};

/// A codec that is ready to save and load one value, with fresh buffers each time.
pub struct Side {
    pub size: usize,
    save: Work<'static>,
    load: Work<'static>,
}

impl Side {
    /// Checks the round trip.
    pub fn new<C: Codec<T>, T: PartialEq + 'static>(value: T) -> Self {
        let save = |value: &T| {
            let mut bytes = Vec::new();
            C::default().save(value, &mut bytes);
            bytes
        };
        let bytes = save(&value);
        assert!(C::default().load(&bytes) == value, "{} loaded another value", std::any::type_name::<C>());
        Self {
            size: bytes.len(),
            save: timed(move || save(black_box(&value))),
            load: timed(move || C::default().load(black_box(&bytes))),
        }
    }

    pub fn savegame<T: Save + Load + PartialEq>(value: T) -> Self {
        Self::new::<Savegame<0>, T>(value)
    }
}

pub struct Row {
    pub ours: Side,
    pub digest: u128,
    peer: Side,
}

impl Row {
    pub fn new<T: Save + Load + PartialEq>(value: T, peer: Side) -> Self {
        Self { digest: savegame::digest(&value).unwrap(), ours: Side::savegame(value), peer }
    }

    /// The row's cells.
    pub fn race(self, budget: Duration) -> String {
        let Self { ours, peer, .. } = self;
        let [save, load] =
            [[peer.save, ours.save], [peer.load, ours.load]].map(|mut works| race(&mut works, budget)[1]);
        let ratios = [save.ratio, load.ratio, ours.size as f64 / peer.size as f64].map(|ratio| format!("{ratio:.2}"));
        format!("{} | {:.1?}, {:.1?}, {} B", ratios.join(" | "), save.time, load.time, ours.size)
    }
}

/// Each side gets a copy of its own, since codecs that shared one would keep it in the cache for each other.
pub fn against_bitcode<T: Save + Load + bitcode::Encode + bitcode::DecodeOwned + PartialEq>(make: fn() -> T) -> Row {
    Row::new(make(), Side::new::<Bitcode, T>(make()))
}
