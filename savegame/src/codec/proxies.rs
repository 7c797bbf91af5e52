//! Storing a type of std, or of another crate, as a stand-in that has the shape we want for it.

use std::marker::PhantomData;

use super::adapter::{LoadAs, SaveAs};
use super::{Load, Reader, Refs, Save, Writer};
use crate::error::Result;
use crate::schema::{Expected, Handle, Saved};

/// Implements both traits, or one of them, for a type without references. Both closures may use `?`.
macro_rules! stored_as {
    ($type:ty as $stored:ty, |$value:pat_param| $save:expr, |$loaded:pat_param| $load:expr $(, limit: $limit:ident)? $(,)?) => {
        $crate::codec::proxies::stored_as!(save $type as $stored, |$value| $save);
        $crate::codec::proxies::stored_as!(load $type as $stored, |$loaded| $load $(, limit: $limit)?);
    };
    (save $type:ty as $stored:ty, |$value:pat_param| $save:expr) => {
        impl $crate::codec::Save for $type {
            const __REFS: $crate::codec::Refs = $crate::codec::Refs::None;
            const __STAGING: $crate::codec::staging::Staging = <$stored as $crate::codec::Save>::__STAGING.with_rest();

            fn __saved() -> $crate::schema::Saved {
                <$stored as $crate::codec::Save>::__saved()
            }

            #[inline]
            fn __save(&self, writer: &mut $crate::codec::Writer<'_>, at: $crate::schema::Handle) -> $crate::Result<()> {
                let $value = self;
                let stored: &$stored = &$save;
                $crate::codec::Save::__save(stored, writer, at)
            }

            /// A failure is left for `__save_rest` to meet again.
            #[inline]
            fn __put(&self, mut row: $crate::codec::staging::RowMut<'_>) -> bool {
                let mut put = |$value: &Self| -> $crate::Result<bool> { Ok(row.put::<$stored>(&$save)) };
                put(self).unwrap_or(true)
            }

            #[inline]
            fn __save_rest(&self, writer: &mut $crate::codec::Writer<'_>, at: $crate::schema::Handle) -> $crate::Result<()> {
                let $value = self;
                writer.rest::<$stored>(&$save, at)
            }
        }
    };
    (load $type:ty as $stored:ty, |$loaded:pat_param| $load:expr $(, limit: $limit:ident)?) => {
        impl $crate::codec::Load for $type {
            const __REFS: $crate::codec::Refs = $crate::codec::Refs::None;
            const __STAGING: $crate::codec::staging::Staging = <$stored as $crate::codec::Load>::__STAGING.converted();

            fn __expected() -> $crate::schema::Expected {
                let stored = <$stored as $crate::codec::Load>::__expected;
                $(let stored = || $crate::schema::Expected::Named($crate::schema::Name::Limit($crate::schema::Limit::$limit), stored);)?
                stored()
            }

            #[inline]
            fn __load(reader: &mut $crate::codec::Reader<'_>, at: $crate::schema::Handle) -> $crate::Result<Self> {
                let $loaded = <$stored as $crate::codec::Load>::__load(reader, at)?;
                let value = $load;
                Ok(value)
            }

            #[inline]
            fn __build<const REST: bool>(reader: &mut $crate::codec::Reader<'_>, row: $crate::codec::staging::Row<'_>) -> $crate::Result<Self> {
                let $loaded = row.build::<$stored, REST>(reader)?;
                let value = $load;
                Ok(value)
            }
        }
    };
}

pub(crate) use stored_as;

/// Declares stand-ins. Their names, and those of their fields and variants, are part of the format.
macro_rules! stand_ins {
    ($($item:item)*) => {$(
        #[derive($crate::Save, $crate::Load)]
        #[save(crate = crate)]
        $item
    )*};
}

pub(crate) use stand_ins;

/// A part of a generic stand-in, which is saved or loaded through the adapter `A`.
pub(super) struct Through<T, A, Kind, Choice>(pub(super) T, PhantomData<(A, Kind, Choice)>);

#[inline]
pub(super) fn through<T, A, Kind, Choice>(part: T) -> Through<T, A, Kind, Choice> {
    Through(part, PhantomData)
}

impl<T, A: SaveAs<T, Kind, By>, Kind, By> Save for Through<&T, A, Kind, By> {
    const __REFS: Refs = A::REFS;

    fn __saved() -> Saved {
        A::saved()
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        A::save(self.0, writer, at)
    }
}

/// It is unwrapped as soon as it is loaded, so it is never walked.
impl<T, A: LoadAs<T, Kind, Mark>, Kind, Mark> Load for Through<T, A, Kind, Mark>
where
    Self: 'static,
{
    const __REFS: Refs = A::REFS;

    fn __expected() -> Expected {
        A::expected()
    }

    #[inline]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        A::load(reader, at).map(through)
    }
}
