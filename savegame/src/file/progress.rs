//! Telling the game how far a save or a load has come.

use std::ops::ControlFlow;

use crate::error::{Error, ErrorKind, Result};

/// How far a save or a load has come, in bytes of values before packing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What has been handled so far.
    pub done: u64,
    /// All that there is. A save knows this only at its end, unless it is of a [`Capture`](crate::Capture).
    pub total: Option<u64>,
}

pub(crate) type Callback = Box<dyn FnMut(Progress) -> ControlFlow<()> + Send>;

#[derive(Default)]
pub(super) struct Tracker {
    pub(super) callback: Option<Callback>,
    done: u64,
    total: Option<u64>,
}

impl Tracker {
    pub(super) fn start(&mut self, total: Option<u64>) {
        (self.done, self.total) = (0, total);
    }

    pub(super) fn advance(&mut self, bytes: u64, last: bool) -> Result<()> {
        self.done += bytes;
        let progress = Progress { done: self.done, total: if last { Some(self.done) } else { self.total } };
        match self.callback.as_mut().map(|callback| callback(progress)) {
            Some(ControlFlow::Break(())) => Err(Error::new(ErrorKind::Cancelled, "cancelled")),
            _ => Ok(()),
        }
    }
}
