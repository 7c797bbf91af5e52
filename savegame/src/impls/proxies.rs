//! Storing a type of std, or of another crate, as a stand-in that has the shape we want for it.

use std::marker::PhantomData;

use super::store_as::{LoadAs, SaveAs};
use crate::engine::{Load, Reader, Refs, Save, Unbatched, Writer};
use crate::error::Result;
use crate::schema::{Expected, Handle, Saved};

/// The batching of a type that lies in a batch as its stand-in does.
pub struct StandIn;

/// Implements both traits, or one of them, for a type without references. Both closures may use `?`.
macro_rules! stored_as {
    ($type:ty as $stored:ty, |$value:pat_param| $save:expr, |$loaded:pat_param| $load:expr $(, limit: $limit:ident)? $(,)?) => {
        $crate::impls::proxies::stored_as!(save $type as $stored, |$value| $save);
        $crate::impls::proxies::stored_as!(load $type as $stored, |$loaded| $load $(, limit: $limit)?);
    };
    (save $type:ty as $stored:ty, |$value:pat_param| $save:expr) => {
        const _: () = {
            use $crate::engine::batch::{BatchLayout, RowMut};
            use $crate::impls::proxies::StandIn;
            use $crate::engine::{Refs, Save, SaveBatching, Writer};
            use $crate::schema::{Handle, Saved};

            impl Save for $type {
                const __REFS: Refs = Refs::None;
                type __Batching = StandIn;

                fn __saved() -> Saved {
                    <$stored>::__saved()
                }

                #[inline]
                fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> $crate::Result<()> {
                    <StandIn as SaveBatching<Self>>::save::<false>(self, writer, at)
                }
            }

            impl SaveBatching<$type> for StandIn {
                const LAYOUT: BatchLayout = <<$stored as Save>::__Batching as SaveBatching<$stored>>::LAYOUT.always_out_of_line();

                /// A failure is left for `save` to meet again.
                #[inline]
                fn put(value: &$type, mut row: RowMut<'_>) -> bool {
                    let mut put = |$value: &$type| -> $crate::Result<bool> { Ok(row.put::<$stored>(&$save)) };
                    put(value).unwrap_or(true)
                }

                #[inline]
                fn save<const BATCHED: bool>($value: &$type, writer: &mut Writer<'_>, at: Handle) -> $crate::Result<()> {
                    let stored: &$stored = &$save;
                    if BATCHED { writer.out_of_line(stored, at) } else { Save::__save(stored, writer, at) }
                }
            }
        };
    };
    (load $type:ty as $stored:ty, |$loaded:pat_param| $load:expr $(, limit: $limit:ident)?) => {
        const _: () = {
            use $crate::engine::batch::{BatchLayout, Row};
            use $crate::impls::proxies::StandIn;
            use $crate::engine::{Load, LoadBatching, Reader, Refs};
            use $crate::schema::{Expected, Handle};

            $crate::engine::by_value!([] $type);

            impl Load for $type {
                const __REFS: Refs = Refs::None;
                type __Batching = StandIn;

                fn __expected() -> Expected {
                    let stored = <$stored>::__expected;
                    $(let stored = || Expected::Named($crate::schema::Name::Limit($crate::schema::Limit::$limit), stored);)?
                    stored()
                }

                #[inline]
                fn __load(reader: &mut Reader<'_>, at: Handle) -> $crate::Result<Self> {
                    Self::from_stand_in(<$stored>::__load(reader, at)?)
                }
            }

            /// Gives the conversion a `Self`.
            trait FromStandIn: Sized {
                fn from_stand_in(stored: $stored) -> $crate::Result<Self>;
            }

            impl FromStandIn for $type {
                #[inline]
                fn from_stand_in($loaded: $stored) -> $crate::Result<Self> {
                    let value = $load;
                    Ok(value)
                }
            }

            impl LoadBatching<$type> for StandIn {
                const LAYOUT: BatchLayout = <<$stored as Load>::__Batching as LoadBatching<$stored>>::LAYOUT.converted();

                #[inline(always)]
                fn load(reader: &mut Reader<'_>, at: Handle) -> $crate::Result<$type> {
                    Load::__load(reader, at)
                }

                #[inline]
                fn build<const FULL: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> $crate::Result<$type> {
                    FromStandIn::from_stand_in(row.build::<$stored, FULL>(reader)?)
                }
            }
        };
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
pub(crate) struct Through<T, A, Kind, Choice>(pub(super) T, PhantomData<(A, Kind, Choice)>);

#[inline]
pub(crate) fn through<T, A, Kind, Choice>(part: T) -> Through<T, A, Kind, Choice> {
    Through(part, PhantomData)
}

impl<T, A: SaveAs<T, Kind, By>, Kind, By> Save for Through<&T, A, Kind, By> {
    const __REFS: Refs = A::REFS;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        A::saved()
    }

    #[inline]
    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.one::<T, A::Batching>(self.0, at)
    }
}

crate::engine::by_value!([T, A, Kind, Mark] Through<T, A, Kind, Mark>);

/// It is unwrapped as soon as it is loaded, so it is never walked.
impl<T, A: LoadAs<T, Kind, Mark>, Kind, Mark> Load for Through<T, A, Kind, Mark>
where
    Self: 'static,
{
    const __REFS: Refs = A::REFS;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        A::expected()
    }

    #[inline]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        reader.one::<T, A::Batching>(at).map(through)
    }
}
