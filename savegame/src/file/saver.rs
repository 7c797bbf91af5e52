//! The reusable form of saving.

use std::any::{Any, TypeId};
use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use super::digest::Digester;
use super::encode::Encoder;
use super::names::SavedNames;
use super::output::{Buffered, Fixed, Output};
use super::{Capture, Compression, Progress};
use crate::content::Content;
use crate::context::{LoadReport, Loan, LocalLoans, SaveContext, UserValues, Version};
use crate::engine::{BlockSink, Columns, RuntimeRoot, Save, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::schema::{Handle, PlanCache, SavePlan, Saved, Schema};
use crate::storage::{Disk, Replacement, Storage};

/// A value without its type, so that the code below is compiled once.
trait Root {
    fn identity(&self) -> (TypeId, fn() -> Saved);
    fn runtime(&self, visit: &mut dyn FnMut(&dyn RuntimeRoot));
    fn loans(&self) -> Vec<Loan<'_>>;
    fn save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()>;
}

impl<T: Save + ?Sized> Root for &T {
    fn identity(&self) -> (TypeId, fn() -> Saved) {
        (typeid::of::<T>(), T::__saved)
    }

    fn runtime(&self, visit: &mut dyn FnMut(&dyn RuntimeRoot)) {
        T::__runtime(self, visit);
    }

    fn loans(&self) -> Vec<Loan<'_>> {
        let mut loans = Vec::new();
        T::__loans(self, &mut loans);
        loans
    }

    fn save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        T::__save(self, writer, at)
    }
}

/// What turns values into blocks of columns.
#[derive(Default)]
struct Gatherer {
    limits: Limits,
    user: UserValues,
    plans: PlanCache<SavePlan>,
    /// Identifies the schema of a root that has one for each value.
    key: Vec<u8>,
    columns: Columns,
    id_bounds: Vec<(u32, u32)>,
}

impl Gatherer {
    fn plan(&mut self, root: &dyn Root) -> Result<Arc<SavePlan>> {
        let (id, saved) = root.identity();
        self.key.clear();
        root.runtime(&mut |root| root.put_key(&mut self.key));
        let schema = || {
            let mut schema = None;
            root.runtime(&mut |root| schema = Some(root.schema()));
            schema.unwrap_or_else(|| Schema::of(saved))
        };
        self.plans.for_saving(id, &self.key, self.limits, schema).cloned()
    }

    fn gather(&mut self, plan: &SavePlan, root: &dyn Root, sink: &mut dyn BlockSink) -> Result<()> {
        let loans = root.loans();
        let context = SaveContext { user: &mut self.user, loans: LocalLoans::new(&loans) };
        let mut writer = Writer::new(plan, &mut self.columns, self.limits, &self.id_bounds, sink, context);
        root.save(&mut writer, plan.root)?;
        writer.finish()
    }
}

/// Saves values with the settings given, and keeps its buffers from one save to the next.
///
/// It works again after any error or panic.
///
/// ```
/// use savegame::{Compression, Saver};
///
/// let mut saver = Saver::new().game("hollow", (1, 4, 0)).compression(Compression::None).packing(false);
/// let mut buffer = [0; 256];
/// let len = saver.to_slice(&[1u16, 2, 3], &mut buffer)?;
/// assert_eq!(savegame::from_bytes::<[u16; 3]>(&buffer[..len])?, [1, 2, 3]);
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Default)]
pub struct Saver {
    gatherer: Gatherer,
    encoder: Encoder,
    names: SavedNames,
    storage: Option<Arc<dyn Storage>>,
    /// As the game set them. The gatherer's are lower if a loader's are.
    own_limits: Limits,
}

impl Saver {
    /// A saver with the settings of [`save`](crate::save).
    pub fn new() -> Self {
        Self::default()
    }

    /// Records the game's name and version in the header, for [`Loader::game`](crate::Loader::game) to check.
    #[must_use]
    pub fn game(mut self, name: impl Into<String>, version: impl Into<Version>) -> Self {
        self.encoder.header.game = Some((name.into(), version.into()));
        self
    }

    /// Sets the compression. The default is zstd at level 1.
    #[must_use]
    pub fn compression(mut self, compression: Compression) -> Self {
        self.encoder.settings.compression = compression;
        self
    }

    /// Sets whether columns are packed, as they are by default.
    ///
    /// With packing and compression both off, a reused saver allocates nothing in
    /// [`to_slice`](Self::to_slice), except to sort hash maps and sets, and to list [lent](Self::lend) values.
    #[must_use]
    pub fn packing(mut self, packing: bool) -> Self {
        self.encoder.settings.packing = packing;
        self
    }

    /// Sets how many threads pack and compress a large save, and capture a `Parallel` collection: 1 for the calling
    /// thread alone, or 0, the default, for one per core up to four. The bytes are the same either way.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.encoder.settings.threads = threads;
        self
    }

    /// Refuses to write a save that a [`Loader`](crate::Loader) with these limits would refuse.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.own_limits = limits;
        self.enforce(limits);
        self
    }

    /// From now on, also refuses what a loader with these limits would refuse. It replaces those of any
    /// earlier call, and costs nothing if they are the same.
    pub(crate) fn stay_within(&mut self, loaders_limits: Limits) {
        self.enforce(self.own_limits.min(loaders_limits));
    }

    fn enforce(&mut self, limits: Limits) {
        if self.gatherer.limits != limits {
            self.gatherer.limits = limits;
            self.names.forget_section();
        }
    }

    /// Sets where files go. The default is the [`Disk`].
    #[must_use]
    pub fn storage(mut self, storage: Arc<dyn Storage>) -> Self {
        self.storage = Some(storage);
        self
    }

    /// Records the content's names, mods, settings and migrations. Saving an [`Id`](crate::content::Id) needs this.
    #[must_use]
    pub fn content(mut self, content: &Content) -> Self {
        self.names.set(content);
        self
    }

    /// Says that later saves belong to the game that this load began. They then remember the content
    /// migrations that the game has had and this build lacks, so that none runs twice when a mod goes
    /// back a version and forward again. A new game starts without it.
    ///
    /// ```
    /// use savegame::{Loader, Saver, content::Content};
    ///
    /// # let content = Content::builder().build()?;
    /// # let bytes = Saver::new().content(&content).to_bytes(&5u32)?;
    /// let (gold, report) = Loader::new().content(&content).from_bytes::<u32>(&bytes)?;
    /// let bytes = Saver::new().content(&content).continuing(&report).to_bytes(&gold)?;
    /// # Ok::<(), savegame::Error>(())
    /// ```
    #[must_use]
    pub fn continuing(mut self, report: &LoadReport) -> Self {
        self.set_continuing(Some(report));
        self
    }

    /// [`continuing`](Self::continuing), for a saver that is kept. Pass `None` when a new game starts.
    pub fn set_continuing(&mut self, report: Option<&LoadReport>) {
        self.names.continued = report.and_then(|report| report.lacked_migrations.clone());
    }

    pub(crate) fn for_metadata() -> Self {
        let mut saver = Self::new();
        saver.names.is_metadata = true;
        saver
    }

    /// Lets ids be saved as bare numbers, for bytes that never outlive the process.
    pub(crate) fn ids_by_number(mut self) -> Self {
        self.names.by_number = true;
        self
    }

    /// Gives adapters a value to use, in place of any earlier one of its type.
    #[must_use]
    pub fn context<C: Any + Send>(mut self, value: C) -> Self {
        self.gatherer.user.insert(value);
        self
    }

    /// The value of this type that was given to [`context`](Self::context).
    pub fn context_mut<C: Any>(&mut self) -> Option<&mut C> {
        self.gatherer.user.get_mut()
    }

    /// Calls `callback` after about every megabyte, and at the end. Breaking cancels the save.
    #[must_use]
    pub fn progress(mut self, callback: impl FnMut(Progress) -> ControlFlow<()> + Send + 'static) -> Self {
        self.encoder.tracker.callback = Some(Box::new(callback));
        self
    }

    /// Puts a value in the [`Header`](crate::Header) of every later save, for a load menu to read.
    ///
    /// # Errors
    ///
    /// As for [`to_bytes`](crate::to_bytes). Metadata cannot hold a content [`Id`](crate::content::Id).
    pub fn set_metadata<M: Save + ?Sized>(&mut self, metadata: &M) -> Result<()> {
        let bytes = Self::for_metadata().limits(self.gatherer.limits).to_bytes(metadata)?;
        self.encoder.header.metadata = Some(bytes);
        Ok(())
    }

    /// Saves a value to a file, as [`save`](crate::save) does.
    ///
    /// # Errors
    ///
    /// As for [`save`](crate::save), and [`Cancelled`](crate::ErrorKind::Cancelled) if the [`progress`](Self::progress)
    /// callback breaks.
    pub fn save<T: Save + ?Sized>(&mut self, path: impl AsRef<Path>, value: &T) -> Result<()> {
        self.replace(path.as_ref(), &mut |saver, file| saver.write(&value, file))
    }

    /// The bytes that [`save`](Self::save) would write.
    ///
    /// # Errors
    ///
    /// As for [`to_bytes`](crate::to_bytes), and [`Cancelled`](crate::ErrorKind::Cancelled) if the
    /// [`progress`](Self::progress) callback breaks.
    pub fn to_bytes<T: Save + ?Sized>(&mut self, value: &T) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(&value, &mut bytes).map(|()| bytes).map_err(Error::blame_io_on_game)
    }

    /// Writes those bytes to the start of `buffer`, and returns how many there are.
    ///
    /// # Errors
    ///
    /// [`BufferTooSmall`](crate::ErrorKind::BufferTooSmall) if the save does not fit. Otherwise as for
    /// [`to_bytes`](Self::to_bytes).
    pub fn to_slice<T: Save + ?Sized>(&mut self, value: &T, buffer: &mut [u8]) -> Result<usize> {
        let mut output = Fixed { buffer, written: 0 };
        self.write(&value, &mut output).map(|()| output.written).map_err(Error::blame_io_on_game)
    }

    /// The value's [`digest`](crate::digest), with this saver's context and limits.
    ///
    /// # Errors
    ///
    /// As for [`to_bytes`](crate::to_bytes).
    pub fn digest<T: Save + ?Sized>(&mut self, value: &T) -> Result<u128> {
        let plan = self.gatherer.plan(&value)?;
        self.gatherer.id_bounds.clear();
        Digester::of(&plan, self.gatherer.limits, &mut |sink| self.gatherer.gather(&plan, &value, sink))
            .map_err(Error::blame_io_on_game)
    }

    /// Does the part of a save that needs the value.
    ///
    /// # Errors
    ///
    /// As for [`to_bytes`](crate::to_bytes). `capture` then holds nothing.
    pub fn capture<T: Save + ?Sized>(&mut self, value: &T, capture: &mut Capture) -> Result<()> {
        capture.clear(self.encoder.settings.threads);
        let plan = self.prepare(&value)?;
        self.gatherer.gather(&plan, &value, capture).map_err(Error::blame_io_on_game)?;
        capture.plan = Some(plan);
        capture.content.clone_from(&self.encoder.header.content);
        Ok(())
    }

    /// Does the rest of [`save`](Self::save), on the calling thread alone.
    ///
    /// # Errors
    ///
    /// [`Unsavable`](crate::ErrorKind::Unsavable) if the capture holds nothing. Otherwise as for [`save`](Self::save).
    pub fn save_capture(&mut self, path: impl AsRef<Path>, capture: &Capture) -> Result<()> {
        self.replace(path.as_ref(), &mut |saver, file| saver.write_capture(capture, file))
    }

    /// Does the rest of [`to_bytes`](Self::to_bytes), on the calling thread alone.
    ///
    /// # Errors
    ///
    /// [`Unsavable`](crate::ErrorKind::Unsavable) if the capture holds nothing. Otherwise as for
    /// [`to_bytes`](Self::to_bytes).
    pub fn capture_to_bytes(&mut self, capture: &Capture) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_capture(capture, &mut bytes).map(|()| bytes)
    }

    /// A saver that writes this one's captures to the same bytes, on another thread.
    pub(crate) fn for_captures(&self) -> Self {
        let mut saver = Self::new().limits(self.gatherer.limits);
        saver.encoder.settings = self.encoder.settings;
        saver.encoder.header = self.encoder.header.clone();
        saver
    }

    pub(crate) fn current_limits(&self) -> Limits {
        self.gatherer.limits
    }

    /// How much of the latest save comes before its first block, and so is the same for others of its type.
    pub(crate) fn preamble_len(&self) -> usize {
        self.encoder.preamble_len
    }

    fn prepare(&mut self, root: &dyn Root) -> Result<Arc<SavePlan>> {
        let plan = self.gatherer.plan(root)?;
        let mut carried = None;
        root.runtime(&mut |root| carried = root.carried_migrations());
        self.encoder.header.content = self.names.section(self.gatherer.limits, carried)?;
        self.names.bounds(&plan.layout, &mut self.gatherer.id_bounds)?;
        Ok(plan)
    }

    fn write(&mut self, root: &dyn Root, output: &mut dyn Output) -> Result<()> {
        let plan = self.prepare(root)?;
        let is_plain = self.encoder.settings.is_plain();
        let mut sink = self.encoder.begin(&plan, &self.gatherer.limits, None, output)?;
        self.gatherer.gather(&plan, root, &mut sink)?;
        if is_plain {
            self.gatherer.columns.keep_spare_capacity(&plan.layout);
        }
        Ok(())
    }

    fn write_capture(&mut self, capture: &Capture, output: &mut dyn Output) -> Result<()> {
        let empty =
            || Error::new(ErrorKind::Unsavable, "the capture holds nothing; fill it with `Saver::capture` first");
        let plan = capture.plan.as_ref().ok_or_else(empty)?;
        self.encoder.header.content.clone_from(&capture.content);
        let mut sink = self.encoder.begin(plan, &self.gatherer.limits, Some(capture.raw_size()), output)?;
        let mut blocks = capture.blocks().peekable();
        while let Some((chunks, raw_size)) = blocks.next() {
            sink.write_block(chunks, *raw_size, blocks.peek().is_none())?;
        }
        Ok(())
    }

    fn replace(
        &mut self,
        path: &Path,
        write: &mut dyn FnMut(&mut Self, &mut Buffered<'_>) -> Result<()>,
    ) -> Result<()> {
        let storage = self.storage.clone();
        let written = Replacement::begin(storage.as_deref().unwrap_or(&Disk), path).and_then(|file| {
            let mut file = Buffered::new(file);
            write(self, &mut file).map_err(|error| if file.has_failed { error } else { error.blame_io_on_game() })?;
            file.commit()
        });
        written.map_err(|error| error.in_file(path))
    }
}

impl fmt::Debug for Saver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saver").field("game", &self.encoder.header.game).finish_non_exhaustive()
    }
}
