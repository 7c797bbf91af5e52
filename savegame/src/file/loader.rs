//! The reusable form of loading.

use std::any::Any;
use std::fmt;
use std::ops::{ControlFlow, RangeInclusive};
use std::path::Path;
use std::sync::Arc;

use super::decode::{Checked, Decoder};
use super::header::{HeaderView, check_signature};
use super::legacy::Parsers;
use super::load_order::{self, Root};
use super::names::LoadedNames;
use super::{Capture, Header, Lending, Progress};
use crate::content::Content;
use crate::context::{LoadContext, LoadReport, Loan, UserValues, Version};
use crate::engine::{Load, Reader, Save, Streams};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{Budget, Limits};
use crate::schema::{Claims, LoadPlan, PlanCache};
use crate::storage::{Disk, Open, Storage};
use crate::wire::Input;

/// Loads saves with the settings given, and keeps its buffers from one load to the next.
///
/// It works again after any error or panic.
///
/// ```
/// use savegame::{ErrorKind, Loader, Saver};
///
/// let bytes = Saver::new().game("hollow", (2, 0, 0)).to_bytes(&42u32)?;
///
/// let mut loader = Loader::new().game("hollow", (1, 0, 0)..=(2, 1, 0));
/// let (value, report) = loader.from_bytes::<u32>(&bytes)?;
/// assert_eq!((value, report.content_changed), (42, true));
///
/// let mut older = Loader::new().game("hollow", 1..=1);
/// assert_eq!(older.from_bytes::<u32>(&bytes).unwrap_err().kind(), ErrorKind::TooNew);
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Default)]
pub struct Loader {
    game: Option<(String, RangeInclusive<Version>)>,
    limits: Limits,
    lenient: bool,
    claims: Claims,
    legacy: Parsers,
    user: UserValues,
    names: LoadedNames,
    storage: Option<Arc<dyn Storage>>,
    plans: PlanCache<LoadPlan>,
    decoder: Decoder,
    streams: Streams,
}

impl Loader {
    /// A loader with the settings of [`load`](crate::load).
    pub fn new() -> Self {
        Self::default()
    }

    /// Refuses other games' saves, and those from outside `versions`, which ends at this build's.
    ///
    /// A save that names no game is accepted, so a game can start naming itself in any release.
    #[must_use]
    pub fn game<V: Into<Version>>(mut self, name: impl Into<String>, versions: RangeInclusive<V>) -> Self {
        let (oldest, current) = versions.into_inner();
        self.game = Some((name.into(), oldest.into()..=current.into()));
        self
    }

    /// Sets how large and how deep a save may be.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Sets how many threads a large load uses: 1 for the calling thread alone, or 0, the default,
    /// for one per core up to four. Values are always built, and hooks run, on the calling thread.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.decoder.threads = threads;
        self
    }

    /// Accepts saves made between releases: a missing `since` field takes its default whatever its
    /// number, and unknown fields are dropped. The report lists both.
    #[must_use]
    pub fn lenient(mut self) -> Self {
        self.lenient = true;
        self
    }

    /// Adds a parser for files that are not saves of this library. It returns the game's old types,
    /// which are then loaded through today's history. Parsers are tried in the order added.
    ///
    /// An empty, zero-filled or damaged save never reaches a parser.
    ///
    /// ```
    /// use savegame::{Load, Loader, Save};
    ///
    /// #[derive(Save)]
    /// struct OldScore { points: u16 }
    ///
    /// #[derive(Load)]
    /// struct Score {
    ///     #[until(2, ty = u16)]
    ///     points: u64,
    /// }
    ///
    /// let mut loader = Loader::new().legacy(|bytes| String::from_utf8_lossy(bytes).parse().map(|points| OldScore { points }));
    /// let (score, report) = loader.from_bytes::<Score>(b"1200")?;
    /// assert_eq!((score.points, report.legacy), (1200, true));
    /// # Ok::<(), savegame::Error>(())
    /// ```
    #[must_use]
    pub fn legacy<Old: Save, E: Into<Box<dyn std::error::Error + Send + Sync>>>(
        mut self,
        parse: impl FnMut(&[u8]) -> Result<Old, E> + Send + 'static,
    ) -> Self {
        self.legacy.add(parse);
        self
    }

    /// Sets where files come from. The default is the [`Disk`].
    #[must_use]
    pub fn storage(mut self, storage: Arc<dyn Storage>) -> Self {
        self.storage = Some(storage);
        self
    }

    /// Renumbers content ids to today's, and runs the content's pending migrations and hooks.
    #[must_use]
    pub fn content(mut self, content: &Content) -> Self {
        self.names.set(content);
        self
    }

    pub(crate) fn claiming(mut self, claims: Claims) -> Self {
        (self.claims, self.plans) = (claims, PlanCache::default());
        self
    }

    /// Gives hooks and adapters a value to use, in place of any earlier one of its type.
    #[must_use]
    pub fn context<C: Any + Send>(mut self, value: C) -> Self {
        self.user.insert(value);
        self
    }

    /// The value of this type that was given to [`context`](Self::context).
    pub fn context_mut<C: Any>(&mut self) -> Option<&mut C> {
        self.user.get_mut()
    }

    /// Calls `callback` after about every megabyte, and at the end. Breaking cancels the load.
    #[must_use]
    pub fn progress(mut self, callback: impl FnMut(Progress) -> ControlFlow<()> + Send + 'static) -> Self {
        self.decoder.tracker.callback = Some(Box::new(callback));
        self
    }

    /// Loads a file, and reports what was changed on the way.
    ///
    /// # Errors
    ///
    /// [`NotFound`](crate::ErrorKind::NotFound) if there is no such file, and [`Io`](crate::ErrorKind::Io) if it cannot
    /// be read. Otherwise as for [`from_bytes`](Self::from_bytes).
    pub fn load<T: Load>(&mut self, path: impl AsRef<Path>) -> Result<(T, LoadReport)> {
        Lending::to(self).load(path)
    }

    /// Loads a save from memory, and reports what was changed on the way.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](crate::from_bytes), and:
    ///
    /// - [`WrongGame`](crate::ErrorKind::WrongGame), [`TooNew`](crate::ErrorKind::TooNew) or
    ///   [`TooOld`](crate::ErrorKind::TooOld) if the save is not one that [`game`](Self::game) accepts.
    /// - [`MissingContent`](crate::ErrorKind::MissingContent) if it uses names that the [`content`](Self::content)
    ///   lacks.
    /// - [`Cancelled`](crate::ErrorKind::Cancelled) if the [`progress`](Self::progress) callback breaks.
    #[allow(clippy::wrong_self_convention, reason = "it mirrors `savegame::from_bytes`")]
    pub fn from_bytes<T: Load>(&mut self, bytes: &[u8]) -> Result<(T, LoadReport)> {
        self.load_bytes(bytes, &[])
    }

    pub(crate) fn load_bytes<T: Load>(&mut self, bytes: &[u8], loans: &[Loan<'_>]) -> Result<(T, LoadReport)> {
        let mut value = None::<T>;
        let report = self.load_any(bytes, loans, &mut value).map_err(Error::blame_io_on_game)?;
        Ok((value.expect("a load that succeeds leaves a value"), report))
    }

    /// Reads a file's header alone, whichever game or version wrote it.
    ///
    /// # Errors
    ///
    /// [`NotFound`](crate::ErrorKind::NotFound) if there is no such file, and [`Io`](crate::ErrorKind::Io) if it cannot
    /// be read. Otherwise as for [`header_from_bytes`](Self::header_from_bytes).
    pub fn header(&self, path: impl AsRef<Path>) -> Result<Header> {
        let path = path.as_ref();
        Header::read(self.storage.as_deref().unwrap_or(&Disk), path, &self.limits).map_err(|error| error.in_file(path))
    }

    /// Reads the header at the start of `bytes`, whichever game or version wrote it.
    ///
    /// # Errors
    ///
    /// [`NotASave`](crate::ErrorKind::NotASave), [`Damaged`](crate::ErrorKind::Damaged),
    /// [`LimitExceeded`](crate::ErrorKind::LimitExceeded), or [`TooNew`](crate::ErrorKind::TooNew) if a later release
    /// of this library wrote a format that this one cannot read.
    pub fn header_from_bytes(&self, bytes: &[u8]) -> Result<Header> {
        Ok(HeaderView::parse(&mut Input(bytes), &self.limits)?.to_header(&self.limits))
    }

    pub(crate) fn read_file(&self, path: &Path) -> Result<Vec<u8>> {
        let failed = |error| Error::io("read the save", error);
        let file = self.storage.as_deref().unwrap_or(&Disk).open(path, Open::Read).map_err(failed)?;
        let size = file.size().map_err(failed)?;
        self.limits.check_file(size)?;
        let mut bytes = vec![0; size as usize];
        file.read_at(0, &mut bytes).map_err(failed)?;
        Ok(bytes)
    }

    fn load_any(&mut self, bytes: &[u8], loans: &[Loan<'_>], root: &mut dyn Root) -> Result<LoadReport> {
        match check_signature(bytes) {
            Err(error) if error.kind() == ErrorKind::NotASave && !self.legacy.is_empty() => {
                let converted = self.legacy.convert(bytes, self.limits, loans)?;
                self.load_save(&converted, true, loans, root)
            }
            _ => self.load_save(bytes, false, loans, root),
        }
    }

    fn load_save(&mut self, bytes: &[u8], legacy: bool, loans: &[Loan<'_>], root: &mut dyn Root) -> Result<LoadReport> {
        let file = Checked::open(bytes, self.limits, |header| self.check_game(header.game))?;
        let (header, schema) = (&file.header, self.decoder.schema(&file)?);
        let root_type = (root.identity().0, root.expected());
        let plan = self.plans.for_loading(root_type, schema, &self.claims, self.lenient, self.limits)?;
        self.names.translate(header.content, self.limits)?;
        let translation = self.names.translation();
        if translation.is_none() && header.content.is_some() {
            LoadedNames::check_unneeded(plan)?;
        }

        let game_version = header.game.map(|(_, version)| version);
        let content_changed = self.game.as_ref().is_some_and(|(_, versions)| game_version != Some(*versions.end()))
            || self.names.is_changed();
        let report = LoadReport { game_version, content_changed, legacy, ..LoadReport::of(plan) };
        let mut context = LoadContext::new(&mut self.user, report, root.identity());
        (context.loans, context.has_names) = (loans, header.content.is_some());
        context.content = translation;
        let (report, spare) = self.decoder.with_blocks(&file, &plan.layout.columns, |source| {
            let mut reader = Reader::new(plan, &mut self.streams, file.budget.clone(), file.raw_total, source, context);
            self.names.load(&mut reader, root)?;
            Ok((reader.context.report, reader.budget.memory))
        })?;
        if !file.is_compressed() {
            self.streams.keep_spare_capacity(&plan.layout, spare);
        }
        Ok(report)
    }

    /// Loads a capture, with no renumbering. Hooks run, and content migrations do not.
    pub(crate) fn load_capture<T: Load>(&mut self, capture: &Capture) -> Result<T> {
        let mut value = None::<T>;
        self.read_capture(capture, &mut value).map_err(Error::blame_io_on_game)?;
        Ok(value.expect("a load that succeeds leaves a value"))
    }

    fn read_capture(&mut self, capture: &Capture, root: &mut dyn Root) -> Result<()> {
        let (schema, source) = (&capture.filled_plan().schema_bytes, &mut capture.source());
        let root_type = (root.identity().0, root.expected());
        let plan = self.plans.for_loading(root_type, schema, &self.claims, self.lenient, self.limits)?;
        // Only unclaimed sections read their ids by name.
        self.names.translate(capture.content.as_deref().filter(|_| plan.unclaimed.is_some()), self.limits)?;

        let game_version = self.game.as_ref().map(|(_, versions)| *versions.end());
        let report = LoadReport { game_version, ..LoadReport::default() };
        let mut context = LoadContext::new(&mut self.user, report, root.identity());
        (context.is_capture, context.has_names) = (true, capture.content.is_some());
        context.content = self.names.translation();
        let budget = Budget::new(self.limits);
        let mut reader = Reader::new(plan, &mut self.streams, budget, capture.raw_size(), source, context);
        load_order::run(&mut reader, root)
    }

    pub(crate) fn check_game(&self, stored: Option<(&str, Version)>) -> Result<()> {
        let (Some((name, versions)), Some((stored_name, version))) = (&self.game, stored) else {
            return Ok(());
        };
        let (oldest, current) = (versions.start(), versions.end());
        let (kind, message) = if stored_name != name {
            (ErrorKind::WrongGame, format!("this is a save of `{stored_name:.128}`, not of `{name}`"))
        } else if version > *current {
            (ErrorKind::TooNew, format!("the save is from version {version}, and this is {current}; update the game"))
        } else if version < *oldest {
            let fix = "load and save it with an earlier release first";
            (
                ErrorKind::TooOld,
                format!("the save is from version {version}, and the oldest that still loads is {oldest}; {fix}"),
            )
        } else {
            return Ok(());
        };
        Err(Error::new(kind, message))
    }

    pub(crate) fn current_limits(&self) -> Limits {
        self.limits
    }

    /// Refuses to write what [`check_game`](Self::check_game) would refuse to read.
    pub(crate) fn check_new_save(&self, header: &Header) -> Result<()> {
        self.check_game(header.game().zip(header.game_version())).map_err(|refusal| {
            let fix = "give `Saver::game` and `Loader::game` the same name and current version";
            Error::new(ErrorKind::Unsavable, format_args!("the loader would refuse this save ({refusal}); {fix}"))
        })
    }

    /// A loader that accepts the same headers, and has none of the game's code.
    pub(crate) fn for_headers(&self) -> Self {
        Self { game: self.game.clone(), limits: self.limits, storage: self.storage.clone(), ..Self::default() }
    }

    pub(crate) fn progress_mut(&mut self) -> &mut Option<super::progress::Callback> {
        &mut self.decoder.tracker.callback
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("game", &self.game).field("lenient", &self.lenient).finish_non_exhaustive()
    }
}
