//! What becomes of the elements that are met while a container is serialized.

use super::hand_over::Element;
use crate::error::{Error, ErrorKind, Result};

/// Serializes the entry that has this number once more.
pub(super) type Entry<'f> = &'f dyn Fn(usize, &mut dyn Receiver) -> Result<()>;

pub(super) trait Receiver {
    fn receive(&mut self, element: Element<'_>) -> Result<()>;

    /// Takes `len` entries of a hash table that only their elements, `elements` in all, can put in order.
    fn receive_alike(&mut self, len: usize, elements: usize, entry: Entry<'_>) -> Result<()>;
}

/// How many there are.
pub(super) struct Count(pub(super) usize);

impl Receiver for Count {
    fn receive(&mut self, _: Element<'_>) -> Result<()> {
        self.0 += 1;
        Ok(())
    }

    fn receive_alike(&mut self, _: usize, elements: usize, _: Entry<'_>) -> Result<()> {
        self.0 += elements;
        Ok(())
    }
}

/// Visits them, in no particular order.
impl<F: FnMut(Element<'_>)> Receiver for F {
    fn receive(&mut self, element: Element<'_>) -> Result<()> {
        self(element);
        Ok(())
    }

    fn receive_alike(&mut self, len: usize, _: usize, entry: Entry<'_>) -> Result<()> {
        (0..len).try_for_each(|index| entry(index, self))
    }
}

/// Elements are received while the container is serialized a second time, which has to go as the first did.
#[cold]
pub(super) fn unsteady() -> Error {
    Error::new(
        ErrorKind::Unsavable,
        "this container's `Serialize` wrote something else when it was called again, so its elements would be mixed up; \
         store it through an `Adapter` of your own",
    )
}
