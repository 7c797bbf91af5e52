//! What Windows and macOS need. It is compiled everywhere, so that it is tested everywhere.

use std::io;
use std::time::Duration;

/// The pauses grow by this much, and add up to 1.375 s.
const PAUSE: Duration = Duration::from_millis(25);
const RETRIES: u32 = 10;

/// Windows's access denied, sharing violation and lock violation.
const HELD_BY_ANOTHER_PROGRAM: [i32; 3] = [5, 32, 33];

/// macOS's `EINVAL`, `ENOTTY`, `ENOTSUP` and `EOPNOTSUPP`.
const REFUSED_BY_THE_DRIVE: [i32; 4] = [22, 25, 45, 102];

/// How a drive says that it has no locks, or cannot sync a folder, besides the ways that std knows.
const NOT_OFFERED: &[i32] = if cfg!(windows) {
    // `ERROR_INVALID_FUNCTION` and `ERROR_NOT_SUPPORTED`.
    &[1, 50]
} else if cfg!(target_vendor = "apple") {
    // `ENOTSUP` and `ENOLCK`.
    &[45, 77]
} else if cfg!(target_os = "linux") {
    // `ENOLCK`, from an NFS server that runs no lock service.
    &[37]
} else {
    &[]
};

fn is_one_of(codes: &[i32], error: &io::Error) -> bool {
    error.raw_os_error().is_some_and(|code| codes.contains(&code))
}

/// Gives a drive's refusal the kind `Unsupported`, and leaves other errors as they are.
pub(super) fn name_refusal(error: io::Error) -> io::Error {
    if is_one_of(NOT_OFFERED, &error) { io::Error::new(io::ErrorKind::Unsupported, error) } else { error }
}

/// On Windows, virus scanners and sync clients hold a new file open for a moment.
pub(super) fn outlast_scanners<T>(
    mut attempt: impl FnMut() -> io::Result<T>,
    mut sleep: impl FnMut(Duration),
) -> io::Result<T> {
    for retry in 1..=RETRIES {
        match attempt() {
            Err(error) if is_one_of(&HELD_BY_ANOTHER_PROGRAM, &error) => sleep(PAUSE * retry),
            result => return result,
        }
    }
    attempt()
}

/// On macOS, network drives refuse `F_FULLFSYNC`. Any other failure may have lost data, and a second
/// sync could falsely succeed.
pub(super) fn fall_back_to_fsync(full_sync: io::Result<()>, fsync: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    match full_sync {
        Err(error) if is_one_of(&REFUSED_BY_THE_DRIVE, &error) => fsync(),
        result => result,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How an operation ends if it first fails `failures` times, and how long that takes.
    fn after_failing(failures: usize, code: i32) -> (Option<i32>, u128) {
        let (mut errors, mut waited) = (std::iter::repeat_n(code, failures), Duration::ZERO);
        let attempt = || errors.next().map_or(Ok(()), |code| Err(io::Error::from_raw_os_error(code)));
        let result = outlast_scanners(attempt, |pause| waited += pause);
        (result.err().and_then(|error| error.raw_os_error()), waited.as_millis())
    }

    #[test]
    fn a_file_that_a_scanner_holds_for_a_moment_is_waited_for() {
        for code in [5, 32, 33] {
            assert_eq!(after_failing(2, code), (None, 75));
            assert_eq!(after_failing(10, code), (None, 1375));
        }
    }

    #[test]
    fn a_file_that_stays_held_is_reported_after_a_second_and_a_half_at_most() {
        assert_eq!(after_failing(11, 32), (Some(32), 1375));
    }

    #[test]
    fn a_missing_file_or_a_full_disk_is_reported_at_once() {
        assert_eq!(after_failing(1, 2), (Some(2), 0));
        assert_eq!(after_failing(1, 112), (Some(112), 0));
    }

    #[test]
    fn a_drive_that_refuses_a_full_sync_gets_fsync_and_its_verdict_counts() {
        for code in [22, 25, 45, 102] {
            let refusal = || Err(io::Error::from_raw_os_error(code));
            assert!(fall_back_to_fsync(refusal(), || Ok(())).is_ok());
            let failed = fall_back_to_fsync(refusal(), || Err(io::Error::from_raw_os_error(5)));
            assert_eq!(failed.unwrap_err().raw_os_error(), Some(5));
        }
    }

    #[test]
    fn a_drive_without_locks_is_told_from_one_that_fails() {
        let kind = |code| name_refusal(io::Error::from_raw_os_error(code)).kind();
        assert!(NOT_OFFERED.iter().all(|&code| kind(code) == io::ErrorKind::Unsupported));
        assert_ne!(kind(5), io::ErrorKind::Unsupported);
    }

    #[test]
    fn a_full_sync_that_fails_is_never_retried() {
        for code in [5, 28] {
            let failed = fall_back_to_fsync(Err(io::Error::from_raw_os_error(code)), || Ok(()));
            assert_eq!(failed.unwrap_err().raw_os_error(), Some(code));
        }
    }
}
