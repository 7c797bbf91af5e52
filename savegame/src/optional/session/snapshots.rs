//! The last few frames of a game, to go back to.

use std::fmt;
use std::marker::PhantomData;

use crate::engine::{Load, Save};
use crate::error::{Error, ErrorKind, Result};
use crate::file::digest::Digester;
use crate::file::{Capture, Loader, Saver};
use crate::inspect::{Difference, SaveFile};
use crate::limits::Limits;

#[derive(Default)]
struct Snapshot {
    frame: Option<u64>,
    checksum: u128,
    capture: Capture,
}

/// A ring of snapshots of a [`World`](super::World) or of any other value, by frame number.
///
/// A snapshot takes the place of any whose frame is a multiple of the capacity away. Once the ring
/// has gone round, taking one allocates only if the state has grown, or to order hash maps and
/// number shared pointers.
///
/// ```
/// use savegame::session::Snapshots;
/// use savegame::{Load, Save};
///
/// #[derive(Save, Load)]
/// struct Duel { health: [u8; 2] }
///
/// let (mut duel, mut ring) = (Duel { health: [9, 9] }, Snapshots::new(8));
/// let checksum = ring.save(40, &duel)?;
/// assert_eq!(checksum, savegame::digest(&duel)?);
///
/// duel.health[1] -= 2;
/// assert_eq!(ring.diff(40, &duel)?.unwrap().to_string(), "health[1]: 9 != 7");
/// duel = ring.restore(40)?;
/// assert_eq!(duel.health, [9, 9]);
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct Snapshots<T> {
    ring: Box<[Snapshot]>,
    /// Filled first, so that a save that fails costs no snapshot.
    spare: Snapshot,
    saver: Saver,
    loader: Loader,
    digester: Digester,
    state: PhantomData<fn(T) -> T>,
}

impl<T: Save + Load> Snapshots<T> {
    /// A ring that holds `capacity` frames in a row.
    ///
    /// # Panics
    ///
    /// If `capacity` is 0.
    #[track_caller]
    pub fn new(capacity: usize) -> Self {
        assert!(capacity > 0, "a ring of snapshots holds at least 1 frame");
        Self {
            ring: (0..capacity).map(|_| Snapshot::default()).collect(),
            spare: Snapshot::default(),
            saver: Saver::new().ids_by_number(),
            loader: Loader::new(),
            digester: Digester::default(),
            state: PhantomData,
        }
    }

    /// Saves with this saver's context and limits. Its other settings are for [`to_bytes`](Self::to_bytes).
    #[must_use]
    pub fn saver(self, saver: Saver) -> Self {
        Self { saver: saver.ids_by_number(), ..self }
    }

    /// The saver, to change its context or to [continue a loaded game](Saver::set_continuing).
    pub fn saver_mut(&mut self) -> &mut Saver {
        &mut self.saver
    }

    /// Restores with this loader's sections, context and limits. Hooks can see its content.
    #[must_use]
    pub fn loader(self, loader: Loader) -> Self {
        Self { loader, ..self }
    }

    /// Takes a snapshot and returns its checksum, which is the state's [`digest`](crate::digest).
    ///
    /// # Errors
    ///
    /// As any save, if a hook fails or the state is over the limits. The ring is unchanged.
    pub fn save(&mut self, frame: u64, state: &T) -> Result<u128> {
        self.fill_spare(frame, state)?;
        Ok(self.keep_spare(frame))
    }

    /// Does `save` for a frame that may have been played before, with the same inputs.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Desync`] if the ring has the frame with another state. The error's path is the first field
    /// that differs. Look for state that is not saved, a clock, or a loop over a `HashMap` or a `HashSet`.
    pub fn save_checked(&mut self, frame: u64, state: &T) -> Result<u128> {
        self.fill_spare(frame, state)?;
        if self.checksum(frame).is_some()
            && let Some(Difference { path, left, right }) = self.diff_spare(frame)?
        {
            let [first, now] = [&left, &right].map(|side| side.as_deref().unwrap_or("absent"));
            let message = format_args!(
                "in frame {frame} this was {first}, and is {now} when played again; look for state that is not saved, \
                 a clock, or a loop over a `HashMap` or a `HashSet`"
            );
            return Err(Error::new(ErrorKind::Desync, message).rooted_at(path));
        }
        Ok(self.keep_spare(frame))
    }

    /// Builds the state that a frame had. Load hooks run; content migrations do not.
    ///
    /// # Errors
    ///
    /// `NotFound` if the ring does not have the frame. Make the ring longer. A load hook's error is passed on.
    pub fn restore(&mut self, frame: u64) -> Result<T> {
        self.loader.load_capture(&find(&self.ring, frame)?.capture)
    }

    /// The checksum of a frame, if the ring has it.
    pub fn checksum(&self, frame: u64) -> Option<u128> {
        let snapshot = &self.ring[slot(&self.ring, frame)];
        (snapshot.frame == Some(frame)).then_some(snapshot.checksum)
    }

    /// A frame as an ordinary save, to send to a peer or to attach to a bug report.
    ///
    /// # Errors
    ///
    /// `NotFound` if the ring does not have the frame. Make the ring longer.
    pub fn to_bytes(&mut self, frame: u64) -> Result<Vec<u8>> {
        self.saver.capture_to_bytes(&find(&self.ring, frame)?.capture)
    }

    /// The first field in which a frame, on the left, differs from `state`.
    ///
    /// # Errors
    ///
    /// `NotFound` if the ring does not have the frame. Make the ring longer.
    pub fn diff(&mut self, frame: u64, state: &T) -> Result<Option<Difference>> {
        self.fill_spare(frame, state)?;
        self.diff_spare(frame)
    }

    /// The first field in which a frame, on the left, differs from a save, such as a peer's
    /// [`to_bytes`](Self::to_bytes).
    ///
    /// # Errors
    ///
    /// `NotFound` if the ring does not have the frame. Make the ring longer.
    pub fn diff_file(&mut self, frame: u64, other: &SaveFile) -> Result<Option<Difference>> {
        let snapshot = find(&self.ring, frame)?;
        let checksums = [snapshot.checksum, other.digest()?];
        if checksums[0] == checksums[1] {
            return Ok(None);
        }
        let first = open(&mut self.saver, snapshot)?.diff(other, 1)?.pop();
        // Equal values can be of other types, or of content that is numbered otherwise.
        let [left, right] = checksums.map(|checksum| Some(format!("checksum {checksum:032x}")));
        Ok(first.or(Some(Difference { path: String::new(), left, right })))
    }

    fn fill_spare(&mut self, frame: u64, state: &T) -> Result<()> {
        self.saver.capture(state, &mut self.spare.capture)?;
        self.spare.checksum = self.digester.of_capture(&self.spare.capture, self.saver.current_limits())?;
        self.spare.frame = Some(frame);
        Ok(())
    }

    fn keep_spare(&mut self, frame: u64) -> u128 {
        let kept = &mut self.ring[slot(&self.ring, frame)];
        std::mem::swap(kept, &mut self.spare);
        kept.checksum
    }

    fn diff_spare(&mut self, frame: u64) -> Result<Option<Difference>> {
        if find(&self.ring, frame)?.checksum == self.spare.checksum {
            return Ok(None);
        }
        let other = open(&mut self.saver, &self.spare)?;
        self.diff_file(frame, &other)
    }
}

fn slot(ring: &[Snapshot], frame: u64) -> usize {
    (frame % ring.len() as u64) as usize
}

fn find(ring: &[Snapshot], frame: u64) -> Result<&Snapshot> {
    let snapshot = &ring[slot(ring, frame)];
    let message = match snapshot.frame {
        Some(held) if held == frame => return Ok(snapshot),
        Some(held) if held > frame => format!(
            "the snapshot of frame {frame} is gone, as frame {held} has its place; give `Snapshots::new` more than {} \
             frames",
            ring.len()
        ),
        _ => format!("there is no snapshot of frame {frame}"),
    };
    Err(Error::new(ErrorKind::NotFound, message))
}

/// The saver has held the snapshot to the game's own limits.
fn open(saver: &mut Saver, snapshot: &Snapshot) -> Result<SaveFile> {
    SaveFile::from_bytes(saver.capture_to_bytes(&snapshot.capture)?, Limits::lifted())
}

impl<T> fmt::Debug for Snapshots<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frames: Vec<_> = self.ring.iter().map(|snapshot| snapshot.frame).collect();
        f.debug_struct("Snapshots").field("frames", &frames).finish_non_exhaustive()
    }
}
