//! Borrowed values on their way to one save or load.
//!
//! A saver or a loader cannot hold them, since it is `Send` and outlives them. In a save they travel
//! with the value, so every call that saves takes them. A load has no value, and takes them as an argument.

use std::any::Any;
use std::fmt;
use std::path::Path;

use super::{Capture, Loader, Saver};
use crate::context::{LoadReport, Loan};
use crate::engine::{Load, Refs, RuntimeRoot, Save, Unbatched, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Handle, Saved};

/// Borrowed values for adapters and hooks, which get them from `cx.lent`. They need not be `Send`.
///
/// | To lend to | Write |
/// |---|---|
/// | A saver or a loader | `saver.lend(&races).save(path, &world)`, `loader.lend(&races).load(path)` |
/// | Any other call that saves | `slots.save(name, &Lending::to(&world).lend(&races), details)` |
/// | A load from `Slots`, a `Store`, a `Transaction` or a hecs `Registry` | `slots.lend(&races).load(name)` |
/// | A load into a Bevy world | `Lending::to(&mut world).lend(&races).load(mode, &mut loader, &bytes)` |
///
/// ```
/// use savegame::{Load, Loader, Save};
/// use std::rc::Rc;
///
/// struct Rules { start_gold: Rc<u32> }
///
/// #[derive(Save, Load)]
/// struct Purse {
///     #[save(skip = |cx| *cx.lent::<Rules>()?.start_gold)]
///     gold: u32,
/// }
///
/// let (rules, bytes) = (Rules { start_gold: Rc::new(30) }, savegame::to_bytes(&Purse { gold: 0 })?);
/// let (purse, _) = Loader::new().lend(&rules).from_bytes::<Purse>(&bytes)?;
/// assert_eq!(purse.gold, 30);
/// # Ok::<(), savegame::Error>(())
/// ```
#[must_use = "the values are lent only to calls that are made through this"]
pub struct Lending<'a, To> {
    pub(crate) to: To,
    pub(crate) loans: Vec<Loan<'a>>,
}

impl<'a, To> Lending<'a, To> {
    /// Starts lending to a reference. If that is to a value, the result saves as the value does, and has to be the
    /// root of its save.
    pub fn to(borrower: To) -> Self {
        Self { to: borrower, loans: Vec::new() }
    }

    /// Lends a value, in place of any earlier one of its type.
    pub fn lend<C: Any>(mut self, value: &'a C) -> Self {
        self.loans.push(Loan::of(value));
        self
    }
}

impl<T: Save + ?Sized> Save for Lending<'_, &T> {
    const __REFS: Refs = T::__REFS;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        T::__saved()
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        // Only a root's loans are gathered, and an adapter must not get another value in place of one of these.
        if !self.loans.iter().all(|loan| writer.context.loans.get().iter().any(|gathered| gathered.is(loan))) {
            return Err(Error::new(
                ErrorKind::Unsavable,
                "a `Lending` has to be the root of a save; lend to the whole value",
            ));
        }
        T::__save(self.to, writer, at)
    }

    fn __runtime(&self, visit: &mut dyn FnMut(&dyn RuntimeRoot)) {
        T::__runtime(self.to, visit);
    }

    fn __loans<'s>(&'s self, loans: &mut Vec<Loan<'s>>) {
        T::__loans(self.to, loans);
        loans.extend(&self.loans);
    }
}

impl Saver {
    /// Lends adapters a value for one call. See [`Lending`].
    pub fn lend<'a, C: Any>(&mut self, value: &'a C) -> Lending<'a, &mut Self> {
        Lending::to(self).lend(value)
    }
}

impl Lending<'_, &mut Saver> {
    fn beside<'v, T: ?Sized>(&'v mut self, value: &'v T) -> (&'v mut Saver, Lending<'v, &'v T>) {
        (self.to, Lending { to: value, loans: self.loans.clone() })
    }

    /// Does [`Saver::save`].
    pub fn save<T: Save + ?Sized>(&mut self, path: impl AsRef<Path>, value: &T) -> Result<()> {
        let (saver, value) = self.beside(value);
        saver.save(path, &value)
    }

    /// Does [`Saver::to_bytes`].
    pub fn to_bytes<T: Save + ?Sized>(&mut self, value: &T) -> Result<Vec<u8>> {
        let (saver, value) = self.beside(value);
        saver.to_bytes(&value)
    }

    /// Does [`Saver::to_slice`].
    pub fn to_slice<T: Save + ?Sized>(&mut self, value: &T, buffer: &mut [u8]) -> Result<usize> {
        let (saver, value) = self.beside(value);
        saver.to_slice(&value, buffer)
    }

    /// Does [`Saver::digest`].
    pub fn digest<T: Save + ?Sized>(&mut self, value: &T) -> Result<u128> {
        let (saver, value) = self.beside(value);
        saver.digest(&value)
    }

    /// Does [`Saver::capture`].
    pub fn capture<T: Save + ?Sized>(&mut self, value: &T, capture: &mut Capture) -> Result<()> {
        let (saver, value) = self.beside(value);
        saver.capture(&value, capture)
    }
}

impl Loader {
    /// Lends hooks and adapters a value for one call. See [`Lending`].
    pub fn lend<'a, C: Any>(&mut self, value: &'a C) -> Lending<'a, &mut Self> {
        Lending::to(self).lend(value)
    }
}

impl Lending<'_, &mut Loader> {
    /// Does [`Loader::load`].
    pub fn load<T: Load>(&mut self, path: impl AsRef<Path>) -> Result<(T, LoadReport)> {
        let path = path.as_ref();
        self.to.read_file(path).and_then(|bytes| self.from_bytes(&bytes)).map_err(|error| error.in_file(path))
    }

    /// Does [`Loader::from_bytes`].
    #[allow(clippy::wrong_self_convention, reason = "it mirrors `savegame::from_bytes`")]
    pub fn from_bytes<T: Load>(&mut self, bytes: &[u8]) -> Result<(T, LoadReport)> {
        self.to.load_bytes(bytes, &self.loans)
    }
}

impl<To> fmt::Debug for Lending<'_, To> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.loans.iter().map(|loan| loan.type_name)).finish()
    }
}
