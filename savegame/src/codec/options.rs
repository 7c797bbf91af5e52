//! `Option`.

use std::hint::select_unpredictable;
use std::mem::needs_drop;

use super::staging::{Row, RowMut, Staging};
use super::{Load, Reader, Refs, Save, Walker, Writer};
use crate::error::Result;
use crate::schema::{Expected, Handle, Kind, Leaf, Saved};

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
        let &[flags, inner] = self.entry(at);
        self.put(flags, [u8::from(is_present)]);
        inner
    }
}

impl Reader<'_> {
    /// Reads an option's flag, and returns the handle of its value if there is one.
    fn take_present(&mut self, at: Handle) -> Result<Option<Handle>> {
        let &[flags, inner] = self.entry(at);
        Ok(self.take_flag(flags)?.then_some(inner))
    }
}

/// Whether this option holds an entity and nothing else.
#[cold]
fn is_entity(reader: &Reader<'_>, at: Handle) -> bool {
    let (&[flags], layout) = (reader.entry(at), &reader.plan.layout);
    layout.children(layout.owner(flags)).iter().all(|&inner| layout.shape(inner).kind == Kind::Leaf(Leaf::Entity))
}

impl<T: Save> Save for Option<T> {
    const __REFS: Refs = T::__REFS;
    const __STAGING: Staging = Staging::option(&T::__STAGING);

    fn __saved() -> Saved {
        Saved::Option(T::__saved)
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        save(self.as_ref(), writer, at, T::__save)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __put(&self, mut row: RowMut<'_>) -> bool {
        // The flag starts out as 0. Where there has to be a branch, that spares `None` a store.
        if const { T::__STAGING.is_whole() } || self.is_some() {
            row.set(0, [u8::from(self.is_some())]);
        }
        if let Some(value) = self { row.inside(1).put(value) } else { false }
    }

    #[inline(always)]
    fn __has_rest(&self) -> bool {
        self.is_some()
    }

    #[inline]
    fn __save_rest(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        if let Some(value) = self { writer.rest(value, writer.handle(at + 1)) } else { Ok(()) }
    }
}

impl<T: Load> Load for Option<T> {
    const __REFS: Refs = T::__REFS;
    const __STAGING: Staging = Staging::option(&T::__STAGING);

    fn __expected() -> Expected {
        Expected::Option(T::__expected)
    }

    #[inline]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        load(reader, at, T::__REFS, T::__load)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __build<const REST: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<Self> {
        if const { !REST && T::__STAGING.is_inert() && !needs_drop::<T>() } {
            // Building what may not be there costs less than a branch.
            let value = T::__build::<false>(reader, row.inside(1))?;
            return Ok(select_unpredictable(row.get(0) == [0], None, Some(value)));
        }
        if const { !REST && T::__STAGING.has_rest() } || row.get(0) == [0] {
            return Ok(None);
        }
        let cleared = reader.context.cleared_entities;
        let value = row.inside(1).build::<T, REST>(reader)?;
        let is_cleared = const { REST && matches!(T::__REFS, Refs::Direct) }
            && reader.context.cleared_entities != cleared
            && is_entity(reader, row.handle());
        Ok(if is_cleared { None } else { Some(value) })
    }

    #[inline]
    fn __walk(&mut self, walker: &mut Walker<'_>) {
        if let Some(value) = self {
            value.__walk(walker);
        }
    }

    #[inline]
    fn __walk_shared(&self, walker: &mut Walker<'_>) {
        super::sequences::walk_each_shared(self, walker);
    }
}
