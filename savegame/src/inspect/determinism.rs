//! Checking that a loaded game plays on exactly as the unsaved one would.

use std::fmt::{self, Display};
use std::ops::ControlFlow;

use super::{Difference, SaveFile};
use crate::engine::{Load, Save};
use crate::error::Result;
use crate::file::{Loader, Saver};
use crate::limits::Limits;

/// Runs a game twice, once with a save and a load every few ticks, and compares the two after
/// every tick and every load.
///
/// ```
/// use savegame::inspect::Determinism;
/// use savegame::{Load, Save};
///
/// #[derive(Save, Load, Default)]
/// struct Kiln {
///     bricks: u32,
///     #[save(skip)]
///     heat: u32,
/// }
///
/// let step = |kiln: &mut Kiln, _tick| {
///     kiln.heat += 1;
///     kiln.bricks += u32::from(kiln.heat > 12);
/// };
/// let divergence = Determinism::new().reload_every(10).first_divergence(Kiln::default, step)?.unwrap();
/// assert_eq!((divergence.tick, &*divergence.difference.path), (13, "bricks"));
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Debug)]
pub struct Determinism {
    ticks: u64,
    reload_every: u64,
    saver: Saver,
    loader: Loader,
}

impl Default for Determinism {
    fn default() -> Self {
        Self { ticks: 1000, reload_every: 50, saver: Saver::new(), loader: Loader::new() }
    }
}

impl Determinism {
    /// A check of 1,000 ticks, with a reload every 50.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many ticks each run has.
    #[must_use]
    pub fn ticks(self, ticks: u64) -> Self {
        Self { ticks, ..self }
    }

    /// Sets how many ticks go by between reloads.
    ///
    /// # Panics
    ///
    /// If `ticks` is 0.
    #[must_use]
    #[track_caller]
    pub fn reload_every(self, ticks: u64) -> Self {
        assert!(ticks > 0, "`reload_every` takes at least 1 tick");
        Self { reload_every: ticks, ..self }
    }

    /// Saves as the game does: with its content, context and limits.
    #[must_use]
    pub fn saver(self, saver: Saver) -> Self {
        Self { saver, ..self }
    }

    /// Loads as the game does.
    #[must_use]
    pub fn loader(self, loader: Loader) -> Self {
        Self { loader, ..self }
    }

    /// Returns where the two runs first part, if they do.
    ///
    /// `new_world` starts each run, since a clone could share `Rc`s with its original. `step` gets
    /// the tick's number, from 1, by which it can look up scripted input.
    ///
    /// # Errors
    ///
    /// If a save or a load fails. The message names the tick.
    ///
    /// # Panics
    ///
    /// If the run is too short for any tick to follow a reload, as it could then prove nothing.
    #[track_caller]
    pub fn first_divergence<W: Save + Load>(
        &mut self,
        mut new_world: impl FnMut() -> W,
        mut step: impl FnMut(&mut W, u64),
    ) -> Result<Option<Divergence>> {
        assert!(self.ticks > self.reload_every, "no tick would follow a reload; raise `ticks` or lower `reload_every`");
        let (mut straight, mut reloaded) = (new_world(), new_world());
        let mut last_reload = None;
        for tick in 0..=self.ticks {
            if tick > 0 {
                step(&mut straight, tick);
                step(&mut reloaded, tick);
            }
            let mut check = || {
                let difference = self.compare(&straight, &reloaded)?;
                if difference.is_some() || tick == 0 || tick % self.reload_every != 0 {
                    return Ok(difference);
                }
                reloaded = self.loader.from_bytes(&self.saver.to_bytes(&reloaded)?)?.0;
                last_reload = Some(tick);
                self.compare(&straight, &reloaded)
            };
            if let Some(difference) = check().map_err(|error| error.while_doing(format_args!("at tick {tick}")))? {
                return Ok(Some(Divergence { tick, last_reload, difference }));
            }
        }
        Ok(None)
    }

    /// [`first_divergence`](Self::first_divergence), for a test.
    ///
    /// # Panics
    ///
    /// If the runs part, or a save or a load fails.
    #[track_caller]
    pub fn assert<W: Save + Load>(&mut self, new_world: impl FnMut() -> W, step: impl FnMut(&mut W, u64)) {
        match self.first_divergence(new_world, step) {
            Ok(None) => {}
            Ok(Some(divergence)) => panic!("{divergence}"),
            Err(error) => panic!("{error}"),
        }
    }

    fn compare<W: Save>(&mut self, straight: &W, reloaded: &W) -> Result<Option<Difference>> {
        let digests = [self.saver.digest(straight)?, self.saver.digest(reloaded)?];
        if digests[0] == digests[1] {
            return Ok(None);
        }
        // The saver has held both to the game's own limits.
        let mut open = |world| SaveFile::from_bytes(self.saver.to_bytes(world)?, Limits::lifted());
        let first = open(straight)?.diff_each(&open(reloaded)?, ControlFlow::Break, |_| {})?.break_value();
        // Saving through a context can give another result each time.
        let [left, right] = digests.map(|digest| Some(format!("digest {digest:032x}")));
        Ok(first.or(Some(Difference { path: String::new(), left, right })))
    }
}

/// Where two runs of a game part. It displays the tick, the field and the likely causes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The first tick after which the runs differ, or 0 if they start out different.
    pub tick: u64,
    /// The tick after which the second run was last reloaded. If it is [`tick`](Self::tick), the
    /// load itself made the difference.
    pub last_reload: Option<u64>,
    /// The first value that differs. Its left side is from the run without reloads.
    pub difference: Difference,
}

impl Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the runs part at tick {}: {}; ", self.tick, self.difference)?;
        match self.last_reload {
            None => f.write_str(
                "nothing had been reloaded yet, so look for a loop over a `HashMap` or a `HashSet`, a clock, or an \
                 unseeded generator",
            ),
            Some(tick) if tick == self.tick => {
                f.write_str("the load changed this, so look for an `on_load`, a helper or an adapter that alters it")
            }
            Some(tick) => write!(
                f,
                "the last reload was after tick {tick}, so look for state that is neither saved nor rebuilt, or a \
                 loop over a `HashMap` or a `HashSet`"
            ),
        }
    }
}
