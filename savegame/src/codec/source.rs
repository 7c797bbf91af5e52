//! Where a derived value is read from, so that one body serves with a window and without.

use super::derived::in_field;
use super::staging::{Row, Staging};
use super::{Load, Reader};
use crate::error::Result;
use crate::schema::{ABSENT, Handle};

/// A handle or `Lanes`. Inside a struct or a variant, it moves from each field to the next.
#[allow(missing_docs)]
pub trait Source: Copy {
    /// Starts a derived value, whose staging has this size.
    fn enter(self, reader: &mut Reader<'_>, size: usize) -> Result<Self>;
    fn leave(self, reader: &mut Reader<'_>);

    /// A struct's stored version and its first field.
    fn fields(self, reader: &Reader<'_>) -> (u32, Self);

    /// An enum's stored version, today's number for the variant, and what to call `variant_fields` on.
    fn variant(self, reader: &mut Reader<'_>, name: &'static str, version: u32) -> Result<(u32, u32, Self)>;
    fn variant_fields(self, start: usize) -> Self;

    fn transparent<T: Load>(self, reader: &mut Reader<'_>) -> Result<T>;

    /// `INLINE` trades build time for speed where there is no window.
    fn field<T: Load, const INLINE: bool>(&mut self, reader: &mut Reader<'_>, name: &'static str) -> Result<T>;

    /// The same for a field that the file may lack.
    fn optional<T: Load>(&mut self, reader: &mut Reader<'_>, name: &'static str) -> Result<Option<T>>;

    /// The handle of a field that has no lanes.
    fn whole(&mut self, reader: &mut Reader<'_>) -> Handle;
}

/// A field's source is its position in the plan's table.
impl Source for Handle {
    #[inline]
    fn enter(self, reader: &mut Reader<'_>, _: usize) -> Result<Self> {
        reader.budget.enter().map(|()| self)
    }

    #[inline]
    fn leave(self, reader: &mut Reader<'_>) {
        reader.budget.leave();
    }

    #[inline]
    fn fields(self, reader: &Reader<'_>) -> (u32, Self) {
        (reader.table.get(self as usize).copied().unwrap_or(ABSENT), self + 1)
    }

    #[inline(never)]
    fn variant(self, reader: &mut Reader<'_>, name: &'static str, version: u32) -> Result<(u32, u32, Self)> {
        let &[stored_version, tags, count, place] = reader.entry(self);
        let tag = if count <= 256 { reader.take::<1>(tags)?[0].into() } else { reader.take_u32(tags)? };
        if tag < count
            && let &[variant, handle] = reader.entry(self + 4 + 2 * tag)
            && variant != ABSENT
        {
            return Ok((stored_version, variant, handle + 1));
        }
        Err(reader.plan.layout.unknown_variant(place, tag as usize, name, version))
    }

    #[inline(always)]
    fn variant_fields(self, _: usize) -> Self {
        self
    }

    #[inline(always)]
    fn transparent<T: Load>(self, reader: &mut Reader<'_>) -> Result<T> {
        T::__load(reader, self)
    }

    #[inline(always)]
    fn field<T: Load, const INLINE: bool>(&mut self, reader: &mut Reader<'_>, name: &'static str) -> Result<T> {
        let position = std::mem::replace(self, *self + 1);
        if INLINE {
            in_field(T::__load(reader, reader.table[position as usize]), name)
        } else {
            load_field(reader, position, name)
        }
    }

    #[inline(always)]
    fn optional<T: Load>(&mut self, reader: &mut Reader<'_>, name: &'static str) -> Result<Option<T>> {
        match self.whole(reader) {
            ABSENT => Ok(None),
            _ => load_field(reader, *self - 1, name).map(Some),
        }
    }

    #[inline]
    fn whole(&mut self, reader: &mut Reader<'_>) -> Handle {
        *self += 1;
        reader.table[*self as usize - 1]
    }
}

/// All fields of one type share this, which keeps derived code small and quick to compile.
#[inline(never)]
fn load_field<T: Load>(reader: &mut Reader<'_>, position: u32, name: &'static str) -> Result<T> {
    match T::__load(reader, reader.table[position as usize]) {
        Err(error) => Err(error.in_field(name)),
        loaded => loaded,
    }
}

/// A row of a window. Unless `REST`, its value has no rest, and is within the depth limit.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<'w, const REST: bool>(pub(crate) Row<'w>);

impl<const REST: bool> Source for Lanes<'_, REST> {
    #[inline(always)]
    fn enter(self, reader: &mut Reader<'_>, size: usize) -> Result<Self> {
        if REST {
            reader.budget.enter()?;
        }
        Ok(Self(self.0.checked(size)))
    }

    #[inline(always)]
    fn leave(self, reader: &mut Reader<'_>) {
        if REST {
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
        self.0.inside(0).build::<T, REST>(reader)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field<T: Load, const INLINE: bool>(&mut self, reader: &mut Reader<'_>, name: &'static str) -> Result<T> {
        let row = self.0;
        self.0 = row.skip(T::__STAGING.size());
        match row.build::<T, REST>(reader) {
            Ok(value) => Ok(value),
            Err(error) => Err(error.in_field(name)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn optional<T: Load>(&mut self, reader: &mut Reader<'_>, name: &'static str) -> Result<Option<T>> {
        if self.0.handle() == ABSENT {
            self.0 = self.0.skip(T::__STAGING.size());
            return Ok(None);
        }
        self.field::<T, true>(reader, name).map(Some)
    }

    #[inline(always)]
    fn whole(&mut self, _: &mut Reader<'_>) -> Handle {
        let row = self.0;
        self.0 = row.skip(Staging::WHOLE.size());
        row.handle()
    }
}
