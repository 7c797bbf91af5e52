//! The adapter for a container that serde stores, around elements that we store.

use std::any::Any;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::hand_over::{self, Element};
use super::kinds::{Boxed, LoadedKinds, SavedKinds};
use super::reach::Reach;
use super::read::read;
use super::receiver::{Again, Elements, Receiver, unsteady};
use super::ser::Builder;
use super::tree::Tree;
use super::write::write;
use super::{Bridge, Serde, de};
use crate::engine::graph::Sameness;
use crate::engine::{OnStack, Reader, Refs, Walker, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::impls::derived::in_field;
use crate::impls::store_as::{Adapted, LoadAs, SaveAs};
use crate::schema::entries::SequenceEntry;
use crate::schema::{Expected, Handle, Name, Saved};

/// The adapter for another crate's container of your own types: serde stores the container, and the derive its elements.
///
/// The elements keep their history, content ids and references, and the lock file sees them. Give their type
/// `#[save(serde_element)]`, in place of serde's derives. `E` is that type, or a tuple of up to eight such types.
/// `SerdeAround<E, SerdeInOrder>` leaves the container's hash maps [in their order](super::SerdeInOrder).
///
/// The guide says [what serde loses, and what remapping reaches](crate::guide::serde#containers-of-your-own-types).
pub struct SerdeAround<E, B = Serde>(PhantomData<fn() -> (E, B)>);

/// The elements have their own names in the lock file, and the order is no part of the shape.
const NAME: Name = Name::Adapter(|| "SerdeAround");

impl<C: Serialize, E: SavedKinds, B: Bridge, By> SaveAs<C, SerdeAround<()>, By> for SerdeAround<E, B> {
    const REFS: Refs = Refs::Derived;
    type Batching = Adapted<Self, SerdeAround<()>, By>;

    fn saved() -> Saved {
        Saved::Named(NAME, || Saved::Tuple(const { &[super::saved, || Saved::Seq(E::saved)] }))
    }

    fn save(container: &C, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        let serialize = |builder: &mut Builder<'_>| Ok(builder.container(container)?);
        let kinds = Kinds { lists: E::lists, save: E::save, in_key: || Saved::Named(Name::Bridge, E::saved) };
        // A load may be unable to reach a `Weak` in an element again, so its target has to be built first.
        writer.behind_proxy(Refs::Derived, |writer| save(&serialize, B::KEEPS_ORDER, kinds, writer, at))
    }
}

impl<C: DeserializeOwned, E: LoadedKinds, B: Bridge, Mark: Reach<C, E>> LoadAs<C, SerdeAround<()>, Mark>
    for SerdeAround<E, B>
{
    const REFS: Refs = Refs::Derived;
    type Batching = Adapted<Self, SerdeAround<()>, Mark>;

    fn expected() -> Expected {
        Expected::Named(NAME, || Expected::Tuple(const { &[super::expected, || Expected::Seq(E::expected)] }))
    }

    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<C> {
        let (tree, elements) = load(E::load, reader, at)?;
        hand_over::giving(tree, elements, |tree| Ok(de::from_tree(tree, *reader.stack(), &mut reader.budget)?))
    }

    fn walk(container: &mut C, walker: &mut Walker<'_>) {
        Mark::walk(container, walker);
    }

    fn walk_shared(container: &C, walker: &mut Walker<'_>) {
        Mark::walk_shared(container, walker);
    }
}

#[derive(Clone, Copy)]
struct Kinds {
    lists: fn(&dyn Any) -> bool,
    save: fn(&dyn Any, &mut Writer<'_>, Handle) -> Result<()>,
    /// As part of a bridged key, which may leave anything out.
    in_key: fn() -> Saved,
}

/// An element is lent only while serde visits it, and comes after the tree and the count. So the container is serialized twice.
fn save(
    serialize: &dyn Fn(&mut Builder<'_>) -> Result<()>,
    keeps_order: bool,
    kinds: Kinds,
    writer: &mut Writer<'_>,
    at: Handle,
) -> Result<()> {
    let budget = writer.budget.clone();
    let build = |elements: Elements<'_>| {
        let mut builder = Builder::new(budget.clone(), keeps_order, elements);
        serialize(&mut builder).map(|()| (builder.tree, builder.elements.count()))
    };
    let (tree, count) = build(Elements::Counted(0))?;
    in_field(write(&tree, writer, writer.entries.handle(at.field(0))), "0")?;
    let list = writer.entries.handle(at.field(1));
    writer.put_len::<Boxed>(writer.entry::<SequenceEntry>(list).lengths, count)?;
    let mut is_whole = true;
    if count > 0 {
        let (again, _) = build(Elements::Given(&mut Store { writer, kinds, list }))?;
        is_whole = tree.has_at(0..tree.end(), &again);
        again.recycle();
    }
    tree.recycle();
    if is_whole { Ok(()) } else { Err(unsteady()) }
}

fn load(
    load_element: fn(&mut Reader<'_>, Handle) -> Result<Box<dyn Any>>,
    reader: &mut Reader<'_>,
    at: Handle,
) -> Result<(Tree, Vec<Boxed>)> {
    let tree = in_field(read(reader, reader.entries.handle(at.field(0))), "0")?;
    let SequenceEntry { lengths, element } = reader.entry(reader.entries.handle(at.field(1)));
    let len = reader.take_len::<Boxed>(lengths)?;
    let mut elements = reader.vec_for(len);
    for index in 0..len {
        elements.push(Some(load_element(reader, element).map_err(|error| error.in_element(index).in_field("1"))?));
    }
    Ok((tree, elements))
}

struct Store<'a, 'w> {
    writer: &'a mut Writer<'w>,
    kinds: Kinds,
    list: Handle,
}

impl Receiver for Store<'_, '_> {
    fn receive(&mut self, Element { value, name, .. }: Element<'_>) -> Result<()> {
        if !(self.kinds.lists)(value) {
            let message =
                format_args!("this `{name}` is a `serde_element`; add it to the field's `SerdeAround<(A, B)>`");
            return Err(Error::new(ErrorKind::Unsavable, message));
        }
        let SequenceEntry { element, .. } = self.writer.entry(self.list);
        (self.kinds.save)(value, self.writer, element)?;
        self.writer.advance(1)
    }

    fn receive_alike(&mut self, len: usize, _: usize, entry: Again<'_>) -> Result<()> {
        let Self { kinds, list, .. } = *self;
        let save = |index, writer: &mut Writer<'_>| entry(index, &mut Store { writer, kinds, list });
        match len {
            1 => entry(0, self),
            _ => {
                self.writer.save_sorted(len, self.writer.entry::<SequenceEntry>(list).lengths, [&save, &|_, _| Ok(())])
            }
        }
    }

    /// As in a derived map, an element's hooks may put back what it does not save.
    fn check_distinct(&mut self, len: usize, key: Again<'_>) -> Result<()> {
        let Self { kinds, list, .. } = *self;
        let lengths = self.writer.entry::<SequenceEntry>(list).lengths;
        if !self.writer.key_types.may_collide(lengths, kinds.in_key) {
            return Ok(());
        }
        let save = |index, writer: &mut Writer<'_>| key(index, &mut Store { writer, kinds, list });
        self.writer.check_distinct(len, lengths, Sameness::Value, &save)
    }
}
