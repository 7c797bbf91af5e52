//! Where a derived value is read from, so that one body serves with a batch and without.

use super::derived::in_field;
use crate::engine::batch::{BatchLayout, Row};
use crate::engine::{Load, LoadBatching, Reader};
use crate::error::Result;
use crate::schema::entries::{EnumEntry, RecordEntry, VariantEntry};
use crate::schema::{ABSENT, Field, Handle};

/// A value's handle, or its row in a batch.
#[allow(missing_docs)]
pub trait ReadFrom: Copy {
    type Fields: NextField;

    /// Starts a derived value, whose batch layout has this size.
    fn enter(self, reader: &mut Reader<'_>, size: usize) -> Result<Self>;
    fn leave(self, reader: &mut Reader<'_>);

    /// A struct's stored version and its fields.
    fn fields(self, reader: &Reader<'_>) -> (u32, Self::Fields);

    /// An enum's stored version, today's number for the variant, and what to call `variant_fields` on.
    fn variant(self, reader: &mut Reader<'_>, name: &'static str, version: u32) -> Result<(u32, u32, Self)>;
    fn variant_fields(self, start: usize) -> Self::Fields;

    fn transparent<T: Load>(self, reader: &mut Reader<'_>) -> Result<T>;

    /// The label under which a parent wants a struct's removed field. Such a struct has no batch.
    #[inline(always)]
    fn wanted(self, _reader: &Reader<'_>, _removed: usize) -> Option<&'static str> {
        None
    }
}

/// The fields of a struct or a variant, read one after another.
#[allow(missing_docs)]
pub trait NextField {
    /// `INLINE` trades build time for speed where there is no batch.
    fn field<T: Load, const INLINE: bool>(&mut self, reader: &mut Reader<'_>, name: &'static str) -> Result<T>;

    /// The same for a field that the file may lack.
    fn optional<T: Load>(&mut self, reader: &mut Reader<'_>, name: &'static str) -> Result<Option<T>>;

    /// The handle of a field that is all out of line.
    fn handle(&mut self, reader: &Reader<'_>) -> Handle;
}

impl ReadFrom for Handle {
    type Fields = Field;

    #[inline]
    fn enter(self, reader: &mut Reader<'_>, _: usize) -> Result<Self> {
        reader.budget.enter().map(|()| self)
    }

    #[inline]
    fn leave(self, reader: &mut Reader<'_>) {
        reader.budget.leave();
    }

    #[inline]
    fn fields(self, reader: &Reader<'_>) -> (u32, Field) {
        (reader.entry::<RecordEntry>(self).version, self.field(0))
    }

    #[inline(never)]
    fn variant(self, reader: &mut Reader<'_>, name: &'static str, today: u32) -> Result<(u32, u32, Self)> {
        let EnumEntry { version, tags, count, place } = reader.entry(self);
        let tag = if count <= 256 { reader.take::<1>(tags)?[0].into() } else { reader.take_u32(tags)? };
        if tag < count
            && let VariantEntry { number, record } = reader.entry(self.variant(tag))
            && record != ABSENT
        {
            return Ok((version, number, record));
        }
        Err(reader.plan.layout.unknown_variant(place, tag as usize, name, today))
    }

    #[inline(always)]
    fn variant_fields(self, _: usize) -> Field {
        self.field(0)
    }

    #[inline(always)]
    fn transparent<T: Load>(self, reader: &mut Reader<'_>) -> Result<T> {
        T::__load(reader, self)
    }

    #[inline]
    fn wanted(self, reader: &Reader<'_>, removed: usize) -> Option<&'static str> {
        reader.plan.handovers.get(self, removed)
    }
}

impl NextField for Field {
    #[inline(always)]
    fn field<T: Load, const INLINE: bool>(&mut self, reader: &mut Reader<'_>, name: &'static str) -> Result<T> {
        let field = self.advance();
        if INLINE {
            in_field(T::__load(reader, reader.entries.handle(field)), name)
        } else {
            load_field(reader, field, name)
        }
    }

    #[inline(always)]
    fn optional<T: Load>(&mut self, reader: &mut Reader<'_>, name: &'static str) -> Result<Option<T>> {
        let field = self.advance();
        if reader.entries.handle(field) == ABSENT { Ok(None) } else { load_field(reader, field, name).map(Some) }
    }

    #[inline]
    fn handle(&mut self, reader: &Reader<'_>) -> Handle {
        reader.entries.handle(self.advance())
    }
}

/// All fields of one type share this, which keeps derived code small and quick to compile.
#[inline(never)]
fn load_field<T: Load>(reader: &mut Reader<'_>, field: Field, name: &'static str) -> Result<T> {
    in_field(T::__load(reader, reader.entries.handle(field)), name)
}

/// A row of a batch. Unless `FULL`, its value has nothing out of line, and is within the depth limit.
#[derive(Clone, Copy)]
pub(crate) struct InBatch<'w, const FULL: bool>(pub(crate) Row<'w>);

impl<const FULL: bool> ReadFrom for InBatch<'_, FULL> {
    type Fields = Self;

    #[inline(always)]
    fn enter(self, reader: &mut Reader<'_>, size: usize) -> Result<Self> {
        if FULL {
            reader.budget.enter()?;
        }
        Ok(Self(self.0.checked(size)))
    }

    #[inline(always)]
    fn leave(self, reader: &mut Reader<'_>) {
        if FULL {
            reader.budget.leave();
        }
    }

    #[inline(always)]
    fn fields(self, _: &Reader<'_>) -> (u32, Self) {
        (self.0.version(), Self(self.0.inside(0)))
    }

    #[inline(always)]
    fn variant(self, _: &mut Reader<'_>, _: &'static str, _: u32) -> Result<(u32, u32, Self)> {
        Ok((self.0.version(), self.0.get::<1>(0)[0].into(), self))
    }

    #[inline(always)]
    fn variant_fields(self, start: usize) -> Self {
        Self(self.0.skip(start))
    }

    #[inline(always)]
    fn transparent<T: Load>(self, reader: &mut Reader<'_>) -> Result<T> {
        self.0.inside(0).build::<T, FULL>(reader)
    }
}

impl<const FULL: bool> NextField for InBatch<'_, FULL> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field<T: Load, const INLINE: bool>(&mut self, reader: &mut Reader<'_>, name: &'static str) -> Result<T> {
        let row = self.0;
        self.0 = row.skip(<T::__Batching>::LAYOUT.size());
        match row.build::<T, FULL>(reader) {
            Ok(value) => Ok(value),
            Err(error) => Err(error.in_field(name)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn optional<T: Load>(&mut self, reader: &mut Reader<'_>, name: &'static str) -> Result<Option<T>> {
        if self.0.handle() == ABSENT {
            self.0 = self.0.skip(<T::__Batching>::LAYOUT.size());
            return Ok(None);
        }
        self.field::<T, true>(reader, name).map(Some)
    }

    #[inline(always)]
    fn handle(&mut self, _: &Reader<'_>) -> Handle {
        let row = self.0;
        self.0 = row.skip(BatchLayout::OUT_OF_LINE.size());
        row.handle()
    }
}
