//! The list of a save's entities, and where their new ids come from.
//!
//! A roster is stored as the sequence of entities 1, 2, 3 and so on. It is the save's first column
//! of entities, so that a shared object, which is built before it, can find its length.

use std::any::{TypeId, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::ForeignId;
use crate::context::{NewIds, Numbering, entity_columns};
use crate::engine::{Load, Reader, Refs, Save, Unbatched, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::entries::SequenceEntry;
use crate::schema::{Expected, Handle, Kind, Layout, Leaf, Saved};

/// What an entity is taken to cost its ECS, besides its components.
type Bookkeeping = [u64; 8];

/// Which entities a save holds. After a load, it has their new ids, in the same order.
///
/// A save has one, before any field that holds an entity. See [`ForeignId`] for an example, and
/// [`Foreign`](super::Foreign) for `K`.
pub struct Roster<Id, K = Id> {
    ids: Vec<Id>,
    numbering: Arc<Numbering>,
    kind: PhantomData<fn() -> K>,
}

impl<Id: Copy + 'static, K: ForeignId<Id>> Roster<Id, K> {
    /// Lists the entities to save, each once. Equal worlds give equal bytes if they list them in one order.
    pub fn new(ids: impl IntoIterator<Item = Id>) -> Self {
        let ids: Vec<_> = ids.into_iter().collect();
        let numbering = Numbering::new(TypeId::of::<Id>(), ids.iter().map(|&id| K::to_bits(id)));
        Self { ids, numbering: Arc::new(numbering), kind: PhantomData }
    }

    /// The entities, in the order listed.
    pub fn ids(&self) -> &[Id] {
        &self.ids
    }
}

impl<Id: fmt::Debug, K> fmt::Debug for Roster<Id, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Roster").field(&self.ids).finish()
    }
}

/// The column of the roster's length.
fn roster_column(layout: &Layout) -> Option<u32> {
    let first = entity_columns(layout).next()?;
    let list = layout.owner(first).checked_sub(1)?;
    (layout.shape(list).kind == Kind::Seq).then(|| layout.own_columns(list).start)
}

impl<Id: Copy + 'static, K: ForeignId<Id>> Save for Roster<Id, K> {
    const __REFS: Refs = Refs::None;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        Saved::Seq(|| Saved::Leaf(Leaf::Entity))
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        let SequenceEntry { lengths, element } = writer.entry(at);
        let is_second = writer.numbering().is_some_and(|numbering| !Arc::ptr_eq(numbering, &self.numbering));
        if is_second || roster_column(&writer.plan.layout) != Some(lengths) {
            let problem = "a save has one `Roster`, before any field that holds an entity; move this one up";
            return Err(Error::new(ErrorKind::Unsavable, problem));
        }
        if self.numbering.has_duplicates() {
            return Err(Error::new(ErrorKind::Unsavable, "an entity is on the roster twice; list each once"));
        }
        writer.set_numbering(Arc::clone(&self.numbering));
        writer.put_len::<Id>(lengths, self.ids.len())?;
        writer.budget.spend_on::<Bookkeeping>(self.ids.len())?;
        writer.each(1..=self.ids.len() as u32, |number, writer| {
            writer.put(element.column(), number.to_le_bytes());
            Ok(())
        })
    }
}

crate::engine::by_value!([Id: Copy + 'static, K: ForeignId<Id>] Roster<Id, K>);

impl<Id: Copy + 'static, K: ForeignId<Id>> Load for Roster<Id, K> {
    const __REFS: Refs = Refs::None;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Seq(|| Expected::Leaf(Leaf::Entity))
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        let SequenceEntry { lengths, element } = reader.entry(at);
        let count = new_ids::<Id, K>(reader)?.len();
        if roster_column(&reader.plan.layout) != Some(lengths) || reader.take_len::<Id>(lengths)? != count {
            return Err(Error::damaged("its roster is not its first list of entities"));
        }
        for number in 1..=count as u32 {
            if reader.take_u32(element.column())? != number {
                return Err(Error::damaged("its roster is out of order"));
            }
        }
        Ok(Self::new(new_ids::<Id, K>(reader)?.iter().map(|&bits| K::from_bits(bits))))
    }
}

/// Reads ids out of the save itself.
type ReadIds<Id> = fn(&mut Reader<'_>, usize) -> Result<Vec<Id>>;

enum Supply<Id> {
    Game(Box<dyn FnMut(usize) -> Vec<Id> + Send>),
    Save(ReadIds<Id>),
}

/// Gives the entities of a save their new ids. Pass one to [`Loader::context`](crate::Loader::context).
///
/// See [`ForeignId`] for an example.
pub struct Allocator<Id>(Supply<Id>);

impl<Id> Allocator<Id> {
    /// A load calls `allocate` once, before it builds any value that holds an entity, and needs that
    /// many unused ids. The load may yet fail, so reserve them and spawn them afterwards.
    ///
    /// The count has been checked against the file's size and the loader's memory limit.
    pub fn new(allocate: impl FnMut(usize) -> Vec<Id> + Send + 'static) -> Self {
        Self(Supply::Game(Box::new(allocate)))
    }

    pub(crate) fn from_the_save(read: ReadIds<Id>) -> Self {
        Self(Supply::Save(read))
    }
}

impl<Id> fmt::Debug for Allocator<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Allocator").finish_non_exhaustive()
    }
}

/// The bits of each entity's new id, which the first call allocates.
#[inline]
pub(crate) fn new_ids<'r, Id: Copy + 'static, K: ForeignId<Id>>(reader: &'r mut Reader<'_>) -> Result<&'r [u64]> {
    if reader.context.new_ids.is_none() {
        reader.context.new_ids = Some(allocate::<Id, K>(reader)?);
    }
    let ids = reader.context.new_ids.as_ref().filter(|ids| ids.id_type == TypeId::of::<Id>());
    ids.map(|ids| &*ids.bits)
        .ok_or_else(|| Error::custom(format!("the save's roster has another type of id than `{}`", type_name::<Id>())))
}

#[cold]
fn allocate<Id: Copy + 'static, K: ForeignId<Id>>(reader: &mut Reader<'_>) -> Result<NewIds> {
    let count = count_entities(reader)?;
    let ids = match &mut reader.context.get::<Allocator<Id>>()?.0 {
        Supply::Game(allocate) => allocate(count),
        &mut Supply::Save(read) => read(reader, count)?,
    };
    if ids.len() != count {
        return Err(Error::custom(format!("the `Allocator` was asked for {count} ids, and gave {}", ids.len())));
    }
    Ok(NewIds { id_type: TypeId::of::<Id>(), bits: ids.into_iter().map(K::to_bits).collect() })
}

fn count_entities(reader: &mut Reader<'_>) -> Result<usize> {
    let lengths = roster_column(&reader.plan.layout).ok_or_else(|| Error::damaged("it has entities and no roster"))?;
    if !reader.plan.wanted[lengths as usize] {
        return Err(Error::new(ErrorKind::Mismatch, "entities cannot be loaded without their `Roster`; load it too"));
    }
    let count = u32::from_le_bytes(reader.peek(lengths)?) as usize;
    // Each entity has a row of four bytes.
    if reader.capacity(count.saturating_mul(4)) < count.saturating_mul(4) {
        return Err(Error::damaged("its roster is longer than the file"));
    }
    reader.budget.spend_on::<Bookkeeping>(count)?;
    Ok(count)
}
