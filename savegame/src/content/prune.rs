//! The adapter by which a sequence lets removed content take its elements.

use std::collections::VecDeque;

use crate::engine::{Load, OnStack, Reader, Refs, Save, Walker, Writer};
use crate::error::Result;
use crate::impls::store_as::{Adapted, LoadAs, SaveAs};
use crate::schema::entries::SequenceEntry;
use crate::schema::{Expected, Handle, Name, Saved};

/// The adapter for a `Vec` or a `VecDeque` whose elements go when their content is
/// [removed](super::Missing::Remove), or [their variant](crate::guide::evolution#dropping-a-variant) is: `#[save(with = Prune)]`.
///
/// The stored shape is the same, so adding it needs no new version.
pub struct Prune;

macro_rules! prune {
    ($($Sequence:ident),*) => {$(
        impl<T: Save, By> SaveAs<$Sequence<T>, Prune, By> for Prune {
            const REFS: Refs = T::__REFS;
            type Batching = Adapted<Self, Prune, By>;

            fn saved() -> Saved {
                $Sequence::<T>::__saved()
            }

            fn save(values: &$Sequence<T>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                values.__save(writer, at)
            }
        }

        impl<T: Load, Mark> LoadAs<$Sequence<T>, Prune, Mark> for Prune {
            const REFS: Refs = T::__REFS;
            type Batching = Adapted<Self, Prune, Mark>;

            fn expected() -> Expected {
                Expected::Named(Name::Pruned, $Sequence::<T>::__expected)
            }

            fn load(reader: &mut Reader<'_>, at: Handle) -> Result<$Sequence<T>> {
                reader.with_stack_for::<T, _>(|reader| load(reader, at)).map($Sequence::from)
            }

            fn walk(values: &mut $Sequence<T>, walker: &mut Walker<'_>) {
                values.__walk(walker);
            }

            fn walk_shared(values: &$Sequence<T>, walker: &mut Walker<'_>) {
                values.__walk_shared(walker);
            }
        }
    )*};
}

prune!(Vec, VecDeque);

fn load<T: Load>(reader: &mut Reader<'_>, at: Handle) -> Result<Vec<T>> {
    let SequenceEntry { lengths, element } = reader.entry(at);
    let (len, before) = (reader.take_len::<T>(lengths)?, reader.context.removed_ids);
    let mut values = reader.vec_for(len);
    for index in 0..len {
        let value = T::__load(reader, element).map_err(|error| error.in_element(index))?;
        if !reader.context.drops_value(before) {
            values.push(value);
        }
    }
    Ok(values)
}
