//! Where a game's slots are on each platform, and what time it is there.

use std::path::{Component, Path, PathBuf};

use super::Slots;
use crate::error::{Error, ErrorKind, Result};
#[cfg(all(feature = "browser", target_family = "wasm", target_os = "unknown"))]
use crate::optional::browser as host;

pub(super) use host::now;
pub(crate) use host::warn;

#[cfg(not(all(feature = "browser", target_family = "wasm", target_os = "unknown")))]
mod host {
    use std::fmt;
    use std::io::Write;
    use std::time::SystemTime;

    use super::{Error, ErrorKind, Result, Slots, platform_folder};

    const IS_WEB: bool = cfg!(all(target_family = "wasm", target_os = "unknown"));

    pub(super) fn open(game: &str, then: impl FnOnce(Result<Slots>)) {
        then(match IS_WEB {
            true => Err(Error::new(ErrorKind::NotFound, "to keep saves in a browser, turn on the feature `browser`")),
            false => platform_folder(game).and_then(Slots::open),
        });
    }

    /// Tells of a failure that no call is left to return.
    pub(crate) fn warn(problem: impl fmt::Display) {
        let _ = writeln!(std::io::stderr(), "savegame: {problem}");
    }

    /// On the web, std's clock panics.
    pub(crate) fn now() -> Option<SystemTime> {
        (!IS_WEB).then(SystemTime::now)
    }
}

/// Where this platform keeps a game's saves: `GAME/saves` under `~/.local/share` (or
/// `$XDG_DATA_HOME`), `~/Library/Application Support` or `%APPDATA%`.
///
/// ```no_run
/// use savegame::slots::{Slots, platform_folder};
///
/// let slots = Slots::open(platform_folder("hollow")?)?;
/// # Ok::<(), savegame::Error>(())
/// ```
///
/// # Errors
///
/// `NotFound` if the platform has no such folder, so choose one yourself. `InvalidValue` if `game` is not a
/// plain relative path, such as `hollow` or `studio/hollow`.
pub fn platform_folder(game: &str) -> Result<PathBuf> {
    check_game_name(game)?;
    let missing = || Error::new(ErrorKind::NotFound, "this platform has no folder for saves; give `Slots::open` one");
    Ok(dirs::data_dir().ok_or_else(missing)?.join(game).join("saves"))
}

fn check_game_name(game: &str) -> Result<()> {
    if game.is_empty() || !Path::new(game).components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(Error::invalid(format_args!(
            "`{game}` cannot name a folder; use one like `hollow` or `studio/hollow`"
        )));
    }
    Ok(())
}

impl Slots {
    /// Opens a game's slots wherever the platform keeps them, and passes them to `then`.
    ///
    /// On the desktop they are in the [`platform_folder`], and `then` runs before this returns. In a browser they
    /// are in IndexedDB, with the feature `browser`, and `then` runs soon after `main` has returned. So start the
    /// game in `then`.
    ///
    /// ```no_run
    /// use savegame::slots::Slots;
    ///
    /// # fn play(_: Slots) {}
    /// Slots::open_for_game("hollow", |slots| match slots {
    ///     Ok(slots) => play(slots),
    ///     Err(error) => eprintln!("{error}"),
    /// });
    /// ```
    ///
    /// A browser cannot wait. There a call that would have to, such as [`save`](Self::save), fails with
    /// [`ErrorKind::WouldBlock`] and changes nothing. Call its `start_` twin, and poll the task.
    ///
    /// # Errors
    ///
    /// `then` gets those of `platform_folder` and [`open`](Self::open). In a browser it gets
    /// [`ErrorKind::Locked`] if another tab has the slots open, and `Io` if the page may not store data.
    pub fn open_for_game(game: &str, then: impl FnOnce(Result<Self>) + 'static) {
        match check_game_name(game) {
            Ok(()) => host::open(game, then),
            Err(error) => then(Err(error)),
        }
    }
}
