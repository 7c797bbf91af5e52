//! `Option`.

use super::batch::{Field, nonzero};
use super::reader::flag;
use super::staging::{Stage, Staged, staged};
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
    let &[flags, inner] = writer.entry(at);
    writer.put(flags, [u8::from(value.is_some())]);
    value.map_or(Ok(()), |value| save(value, writer, inner))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn load<'r, T>(
    reader: &mut Reader<'r>,
    at: Handle,
    refs: Refs,
    load: impl FnOnce(&mut Reader<'r>, Handle) -> Result<T>,
) -> Result<Option<T>> {
    let &[flags, inner] = reader.entry(at);
    if reader.take_flag(flags)? { load_some(reader, [flags, inner], refs, load) } else { Ok(None) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn load_some<'r, T>(
    reader: &mut Reader<'r>,
    [flags, inner]: [u32; 2],
    refs: Refs,
    load: impl FnOnce(&mut Reader<'r>, Handle) -> Result<T>,
) -> Result<Option<T>> {
    let (before, cleared) = (reader.context.removed_ids, reader.context.cleared_entities);
    let value = load(reader, inner)?;
    let is_cleared = refs == Refs::Direct && reader.context.cleared_entities != cleared && is_entity(reader, flags);
    Ok(if reader.context.drops_value(before) || is_cleared { None } else { Some(value) })
}

/// Whether the option with these flags holds an entity and nothing else.
#[cold]
fn is_entity(reader: &Reader<'_>, flags: u32) -> bool {
    let layout = &reader.plan.layout;
    layout.children(layout.owner(flags)).iter().all(|&inner| layout.shape(inner).kind == Kind::Leaf(Leaf::Entity))
}

impl<T: Save> Save for Option<T> {
    const __REFS: Refs = T::__REFS;

    fn __saved() -> Saved {
        Saved::Option(T::__saved)
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        save(self.as_ref(), writer, at, T::__save)
    }

    #[inline]
    fn __save_batch<'v, O: ?Sized>(
        owners: &[&'v O],
        field: impl Field<'v, O, Self>,
        writer: &mut Writer<'_>,
        at: Handle,
    ) -> Result<()>
    where
        Self: 'v,
    {
        let &[flags, inner] = writer.entry(at);
        let present = nonzero(writer.put_each(flags, owners, |owner| [u8::from(field(owner).is_some())]));
        writer.gather(present.filter_map(|index| field(owners[index]).as_ref()), inner)
    }
}

impl<T: Load> Load for Option<T> {
    const __REFS: Refs = T::__REFS;

    fn __expected() -> Expected {
        Expected::Option(T::__expected)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        load(reader, at, T::__REFS, T::__load)
    }

    #[inline]
    fn __stage(stage: &mut Stage<'_, '_>, at: Handle) -> impl Staged<Self> + use<T> {
        let entry = stage.entry(at);
        let flags = stage.rows(entry[0]);
        staged(
            #[cfg_attr(not(debug_assertions), inline(always))]
            move |reader, row| {
                if flag(flags.get(row))? {
                    load_some(
                        reader,
                        entry,
                        T::__REFS,
                        #[cfg_attr(not(debug_assertions), inline(always))]
                        |reader, at| T::__load(reader, at),
                    )
                } else {
                    Ok(None)
                }
            },
        )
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
