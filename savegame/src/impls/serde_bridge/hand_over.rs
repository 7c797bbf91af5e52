//! How an element gets past serde, whose traits carry nothing but their own data model.
//!
//! Saving, it names itself to the serializer, which then takes it through a thread-local. A placeholder stays in the tree.
//! Loading, the elements are built first. Each placeholder becomes a ticket, by which the element's `Deserialize` claims one.

use std::any::{Any, type_name};
use std::cell::RefCell;

use scoped_tls_hkt::scoped_thread_local;

use super::node::COUNT;
use super::shape::{PLACEHOLDER, tag};
use super::tree::Tree;
use crate::error::{Error, ErrorKind, Result};

/// The newtype struct that an element says it is. Some formats take only identifiers as names.
pub(crate) const ELEMENT: &str = "SavegameElement";

/// A ticket is bytes that are not text, so that an untagged enum takes it for nothing else.
const TICKET: [u8; 4] = *b"\xffelt";

/// An element and the name of its type.
#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    pub(super) value: &'a dyn Any,
    pub(super) name: &'static str,
    /// Whether another element holds it, in a field that is bridged by itself.
    pub(super) is_in_element: bool,
}

type Take<'a> = dyn FnMut(Element<'_>) + 'a;

scoped_thread_local!(static mut TAKER: for<'a> &'a mut Take<'a>);
scoped_thread_local!(static IS_IN_CONTAINER: bool);
scoped_thread_local!(static LOADED: RefCell<Loaded>);

/// Runs `serialize`, which is a container's under `SerdeAround`.
pub(super) fn in_container<R>(serialize: impl FnOnce() -> R) -> R {
    IS_IN_CONTAINER.set(&true, serialize)
}

/// Whether such a container is being serialized, and not one of its elements being saved.
#[inline]
pub(crate) fn is_saving_container() -> bool {
    IS_IN_CONTAINER.is_set() && IS_IN_CONTAINER.with(|&is_in| is_in)
}

/// Whether such a container is being deserialized.
pub(crate) fn is_loading_container() -> bool {
    LOADED.is_set()
}

/// Gives `take` the element that `serialize` offers. While `take` runs, no other is taken.
pub(super) fn taking<R>(take: &mut Take<'_>, serialize: impl FnOnce() -> R) -> R {
    TAKER.set(take, serialize)
}

/// Returns whether the bridge has taken it.
pub(crate) fn offer<T: Any>(value: &T) -> bool {
    let is_wanted = TAKER.is_set();
    if is_wanted {
        let is_in_element = IS_IN_CONTAINER.is_set() && !is_saving_container();
        let element = Element { value, name: type_name::<T>(), is_in_element };
        TAKER.with(|take| IS_IN_CONTAINER.set(&false, || take(element)));
    }
    is_wanted
}

struct Loaded {
    elements: Vec<Option<Box<dyn Any>>>,
    /// An untagged enum swallows the error, and goes on to a variant that may lack the element.
    is_any_claimed_twice: bool,
}

/// Runs `deserialize` on the tree, and fails unless it claims each of the elements once.
pub(super) fn giving<R>(
    mut tree: Tree,
    elements: Vec<Option<Box<dyn Any>>>,
    deserialize: impl FnOnce(&Tree) -> Result<R>,
) -> Result<R> {
    if write_tickets(&mut tree) != elements.len() {
        return Err(Error::invalid(format_args!("the container does not have one `{PLACEHOLDER}` for each element")));
    }
    let loaded = RefCell::new(Loaded { elements, is_any_claimed_twice: false });
    let container = LOADED.set(&loaded, || deserialize(&tree));
    tree.recycle();
    let Loaded { elements, is_any_claimed_twice } = loaded.into_inner();
    let mismatch = |problem| Err(Error::new(ErrorKind::Mismatch, problem));
    match container {
        _ if is_any_claimed_twice => mismatch(
            "this container reads an element twice, as an `untagged` enum does when a variant fails after reading one; \
             load these saves through a type that reads it once, named in `#[until(N, ty = Old, ...)]`",
        ),
        Ok(_) if elements.iter().any(Option::is_some) => mismatch(
            "the file has an element that this build's container does not read; keep the old container's type, and write \
             `#[until(N, ty = Old, with = SerdeAround<...>, convert = ...)]` on the field",
        ),
        container => container,
    }
}

/// Numbers the placeholders in the order in which they were written, and returns their count.
fn write_tickets(tree: &mut Tree) -> usize {
    let (mut at, mut count) = (0, 0);
    while at < tree.end() {
        if tree.node(at).is_placeholder() {
            let ticket = [TICKET, (count as u32).to_le_bytes()];
            let (index, ()) = tree.add_bytes(|bytes| bytes.extend_from_slice(ticket.as_flattened()));
            tree.nodes[at] = tag::BYTES;
            tree.nodes[at + 1..][..COUNT].copy_from_slice(&index);
            count += 1;
        }
        at = tree.node(at).following().at;
    }
    count
}

/// The element that these bytes are the ticket of, or `None` if they are no ticket.
pub(crate) fn claim<T: Any>(bytes: &[u8]) -> Option<Result<T, String>> {
    let index = u32::from_le_bytes(bytes.strip_prefix(&TICKET)?.try_into().ok()?);
    let claim = |loaded: &RefCell<Loaded>| {
        let loaded = &mut *loaded.borrow_mut();
        let slot = loaded.elements.get_mut(index as usize)?;
        loaded.is_any_claimed_twice |= slot.is_none();
        let element = slot.take_if(|element| element.is::<T>()).and_then(|element| element.downcast().ok());
        Some(element.map(|element| *element).ok_or_else(|| {
            format!("the file has another kind of element where the container expects a `{}`", type_name::<T>())
        }))
    };
    LOADED.is_set().then(|| LOADED.with(claim)).flatten()
}
