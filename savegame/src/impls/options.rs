//! `Option`.

use std::hint::select_unpredictable;
use std::mem::needs_drop;

use super::containers::{nest_adapter, through_adapter};
use super::store_as::Same;
use crate::engine::batch::{BatchLayout, Row, RowMut};
use crate::engine::{Load, LoadBatching, Reader, Refs, Save, SaveBatching, Writer};
use crate::error::Result;
use crate::schema::entries::OptionEntry;
use crate::schema::{Description, Handle, Kind, Leaf};

#[inline]
pub(super) fn save<'w, T>(
    value: Option<&T>,
    writer: &mut Writer<'w>,
    at: Handle,
    save: impl FnOnce(&T, &mut Writer<'w>, Handle) -> Result<()>,
) -> Result<()> {
    let inner = writer.put_flag(at, value.is_some());
    if let Some(value) = value { save(value, writer, inner) } else { Ok(()) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn load<'r, T>(
    reader: &mut Reader<'r>,
    at: Handle,
    refs: Refs,
    load: impl FnOnce(&mut Reader<'r>, Handle) -> Result<T>,
) -> Result<Option<T>> {
    let Some(inner) = reader.take_present(at)? else { return Ok(None) };
    let (before, cleared) = (reader.context.removed_ids, reader.context.cleared_entities);
    let value = load(reader, inner)?;
    let is_cleared = refs == Refs::Direct && reader.context.cleared_entities != cleared && is_entity(reader, at);
    Ok(if reader.context.drops_value(before) || is_cleared { None } else { Some(value) })
}

impl Writer<'_> {
    /// Writes an option's flag, and returns the handle of its value.
    fn put_flag(&mut self, at: Handle, is_present: bool) -> Handle {
        let OptionEntry { flags, value } = self.entry(at);
        self.put(flags, [u8::from(is_present)]);
        value
    }
}

impl Reader<'_> {
    /// Reads an option's flag, and returns the handle of its value if there is one.
    fn take_present(&mut self, at: Handle) -> Result<Option<Handle>> {
        let OptionEntry { flags, value } = self.entry(at);
        Ok(self.take_flag(flags)?.then_some(value))
    }
}

/// Whether this option holds an entity and nothing else.
#[cold]
fn is_entity(reader: &Reader<'_>, at: Handle) -> bool {
    let (OptionEntry { flags, .. }, layout) = (reader.entry(at), &reader.plan.layout);
    layout.children(layout.owner(flags)).iter().all(|&inner| layout.shape(inner).kind == Kind::Leaf(Leaf::Entity))
}

nest_adapter!(
    Option<T> as Option<A>,
    shape: |value| Description::Option(value),
    save: |value, writer, at| save(value.as_ref(), writer, at, A::save),
    load: |reader, at| load(reader, at, A::REFS, A::load),
    parts: |value| value.iter_mut(), value.iter(),
);

through_adapter!(save [T] [] Option<T> as Option<Same>, [Same; 1], Optional);
through_adapter!(load [T] [] Option<T> as Option<Same>, [Same; 1], Optional);

/// The batching of an option: its flag, and whatever is inline in its value.
pub struct Optional;

impl<T: Save> SaveBatching<Option<T>> for Optional {
    const LAYOUT: BatchLayout = BatchLayout::option(&<T::__Batching>::LAYOUT);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(option: &Option<T>, mut row: RowMut<'_>) -> bool {
        // The flag starts out as 0. Where there has to be a branch, that spares `None` a store.
        if const { !<T::__Batching>::LAYOUT.is_inline() } || option.is_some() {
            row.set(0, [u8::from(option.is_some())]);
        }
        if let Some(value) = option { row.inside(1).put(value) } else { false }
    }

    #[inline]
    fn save<const BATCHED: bool>(option: &Option<T>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        if !BATCHED {
            return option.__save(writer, at);
        }
        if let Some(value) = option { writer.out_of_line(value, writer.entry::<OptionEntry>(at).value) } else { Ok(()) }
    }

    #[inline(always)]
    fn has_out_of_line(option: &Option<T>) -> bool {
        option.is_some()
    }
}

impl<T: Load> LoadBatching<Option<T>> for Optional {
    const LAYOUT: BatchLayout = BatchLayout::option(&<T::__Batching>::LAYOUT);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<Option<T>> {
        Load::__load(reader, at)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn build<const FULL: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<Option<T>> {
        if const { <T::__Batching>::LAYOUT.is_infallible() && !needs_drop::<T>() }
            && (!FULL || <T::__Batching>::LAYOUT.fits_depth(reader.budget.depth))
        {
            // Building what may not be there costs less than a branch.
            let value = <T::__Batching>::build::<false>(reader, row.inside(1))?;
            return Ok(select_unpredictable(row.get(0) == [0], None, Some(value)));
        }
        if const { !FULL && <T::__Batching>::LAYOUT.has_out_of_line() } || row.get(0) == [0] {
            return Ok(None);
        }
        let cleared = reader.context.cleared_entities;
        let value = row.inside(1).build::<T, FULL>(reader)?;
        let is_cleared = const { FULL && matches!(T::__REFS, Refs::Direct) }
            && reader.context.cleared_entities != cleared
            && is_entity(reader, row.handle());
        Ok(if is_cleared { None } else { Some(value) })
    }
}
