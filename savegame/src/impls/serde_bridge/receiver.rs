//! What becomes of the elements that are met while a container is serialized.

use super::hand_over::Element;
use crate::error::{Error, ErrorKind, Result};

/// Serializes the entry that has this number once more.
pub(super) type Again<'f> = &'f dyn Fn(usize, &mut dyn Receiver) -> Result<()>;

pub(super) enum Elements<'r> {
    /// The field is no `SerdeAround`.
    Refused,
    /// How many there have been.
    Counted(usize),
    /// The receiver gets each in its turn.
    Given(&'r mut dyn Receiver),
}

impl Elements<'_> {
    pub(super) fn count(&self) -> usize {
        if let Self::Counted(count) = self { *count } else { 0 }
    }

    #[inline]
    pub(super) fn take(&mut self, element: Element<'_>) -> Result<()> {
        match self {
            Self::Refused => return Err(unexpected(element)),
            Self::Counted(count) => *count += 1,
            Self::Given(receiver) => receiver.receive(element)?,
        }
        Ok(())
    }
}

#[cold]
fn unexpected(Element { name, is_in_element, .. }: Element<'_>) -> Error {
    let message = match is_in_element {
        false => format!(
            "this `{name}` is a `serde_element`; name it in `#[save(with = SerdeAround<...>)]` on the bridged field"
        ),
        true => format!(
            "this `{name}` is a `serde_element` in an element's own `serde` field, which the outer adapter does not reach; \
             write `#[save(with = SerdeAround<...>)]` on that inner field too"
        ),
    };
    Error::new(ErrorKind::Unsavable, message)
}

pub(super) trait Receiver {
    fn receive(&mut self, element: Element<'_>) -> Result<()>;

    /// Takes `len` entries of a hash table that only their elements, `elements` in all, can put in order.
    fn receive_alike(&mut self, len: usize, elements: usize, entry: Again<'_>) -> Result<()>;

    /// Fails if two of `len` keys, which only their elements can tell apart, would load as one.
    fn check_distinct(&mut self, _len: usize, _key: Again<'_>) -> Result<()> {
        Ok(())
    }
}

/// Passes on only the first few, which are those of an entry's key.
pub(super) struct First<'r> {
    pub(super) elements: usize,
    pub(super) receiver: &'r mut dyn Receiver,
}

impl First<'_> {
    fn passes(&mut self, elements: usize) -> bool {
        let left = self.elements;
        self.elements = left.saturating_sub(elements);
        left > 0
    }
}

impl Receiver for First<'_> {
    fn receive(&mut self, element: Element<'_>) -> Result<()> {
        if self.passes(1) { self.receiver.receive(element) } else { Ok(()) }
    }

    fn receive_alike(&mut self, len: usize, elements: usize, entry: Again<'_>) -> Result<()> {
        if self.passes(elements) { self.receiver.receive_alike(len, elements, entry) } else { Ok(()) }
    }
}

/// Visits them, in no particular order.
impl<F: FnMut(Element<'_>)> Receiver for F {
    fn receive(&mut self, element: Element<'_>) -> Result<()> {
        self(element);
        Ok(())
    }

    fn receive_alike(&mut self, len: usize, _: usize, entry: Again<'_>) -> Result<()> {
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
