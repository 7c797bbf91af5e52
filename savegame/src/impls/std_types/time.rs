//! `Duration` and `SystemTime`. An `Instant` means nothing to another process, and is left out.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::error::{Error, ErrorKind, Result};
use crate::impls::proxies::stored_as;

const NANOS_PER_SEC: u32 = 1_000_000_000;

mod stored {
    crate::impls::proxies::stand_ins! {
        pub struct Duration { pub secs: u64, pub nanos: u32 }
        /// `nanos` counts forwards, before 1970 too.
        pub struct SystemTime { pub unix_secs: i64, pub nanos: u32 }
    }
}

stored_as!(
    Duration as stored::Duration,
    |duration| stored::Duration { secs: duration.as_secs(), nanos: duration.subsec_nanos() },
    |duration| Duration::new(duration.secs, under_a_second(duration.nanos)?),
);

stored_as!(SystemTime as stored::SystemTime, |time| split(*time)?, |time| join(&time)?);

#[inline]
fn under_a_second(nanos: u32) -> Result<u32> {
    match nanos < NANOS_PER_SEC {
        true => Ok(nanos),
        false => Err(Error::invalid(format_args!("{nanos} nanoseconds are not under a second")).in_field("nanos")),
    }
}

fn split(time: SystemTime) -> Result<stored::SystemTime> {
    let nanos = match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos() as i128,
        Err(before) => -(before.duration().as_nanos() as i128),
    };
    let unix_secs = i64::try_from(nanos.div_euclid(NANOS_PER_SEC.into()))
        .map_err(|_| Error::new(ErrorKind::Unsavable, "this time is more than 2^63 seconds from 1970"))?;
    Ok(stored::SystemTime { unix_secs, nanos: nanos.rem_euclid(NANOS_PER_SEC.into()) as u32 })
}

fn join(&stored::SystemTime { unix_secs, nanos }: &stored::SystemTime) -> Result<SystemTime> {
    let fraction = Duration::new(0, under_a_second(nanos)?);
    let whole = Duration::from_secs(unix_secs.unsigned_abs());
    let time = if unix_secs < 0 { UNIX_EPOCH.checked_sub(whole) } else { UNIX_EPOCH.checked_add(whole) };
    time.and_then(|time| time.checked_add(fraction)).ok_or_else(|| {
        Error::invalid(format_args!("this platform's clock cannot hold a time {unix_secs} seconds from 1970"))
    })
}
