//! One component's section: a map from entity to value.

use std::marker::PhantomData;
use std::ops::Deref;

use crate::context::UNSAVED;
use crate::engine::{Load, Reader, Refs, Save, Unbatched, Walker, Writer};
use crate::error::{Error, Result};
use crate::impls::custom::Custom;
use crate::impls::store_as::{LoadAs, SaveAs};
use crate::references::{ForeignId, new_ids, off_the_roster};
use crate::schema::entries::MapEntry;
use crate::schema::{Expected, Handle, Leaf, Saved};
use crate::sections::{Chosen, Storing};

/// Through the game's `Adapter`.
pub(in crate::optional) type Through<A> = Chosen<A, Custom, ()>;

/// Loaded components, each with its entity's position on the roster. No position comes twice.
pub(in crate::optional) struct Rows<Id, T, S>(pub(in crate::optional) Vec<(u32, T)>, PhantomData<fn() -> (Id, S)>);

/// The same, borrowed from a world.
pub(in crate::optional) struct LentRows<R, S>(Vec<(u32, R)>, PhantomData<S>);

impl<R, S> LentRows<R, S> {
    pub(in crate::optional) fn new(rows: impl IntoIterator<Item = (u32, R)>) -> Self {
        Self(rows.into_iter().collect(), PhantomData)
    }
}

impl<R: Deref<Target: Sized>, S: Storing<R::Target>> Save for LentRows<R, S> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        Saved::Map(|| Saved::Leaf(Leaf::Entity), S::Codec::saved)
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        let MapEntry { lengths, key, value: values } = writer.entry(at);
        writer.put_len::<(u32, R::Target)>(lengths, self.0.len())?;
        writer.each(&self.0, |(position, value), writer| {
            writer.put(key.column(), (position + 1).to_le_bytes());
            writer.one::<R::Target, <S::Codec as SaveAs<_, _, _>>::Batching>(value, values)
        })
    }
}

impl<Id, T, S: Storing<T>> Save for Rows<Id, T, S> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        LentRows::<&T, S>::__saved()
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        LentRows::<_, S>::new(self.0.iter().map(|(position, value)| (*position, value))).__save(writer, at)
    }
}

crate::engine::by_value!([Id: ForeignId + Copy, T: 'static, S: Storing<T>] Rows<Id, T, S>);

impl<Id: ForeignId + Copy, T: 'static, S: Storing<T>> Load for Rows<Id, T, S> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Map(|| Expected::Leaf(Leaf::Entity), S::Codec::expected)
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        let MapEntry { lengths, key, value: values } = reader.entry(at);
        let len = reader.take_len::<(u32, T)>(lengths)?;
        let mut has_row = vec![false; if len == 0 { 0 } else { new_ids::<Id, Id>(reader)?.len() }];
        let mut rows = Vec::with_capacity(len.min(has_row.len()));
        let before = reader.context.removed_ids;
        for index in 0..len {
            let number = reader.take_u32(key.column())?;
            let value = reader
                .one::<T, <S::Codec as LoadAs<_, _, _>>::Batching>(values)
                .map_err(|error| error.in_element(index))?;
            // A section that was unclaimed still has rows for the entities that went meanwhile.
            if reader.context.drops_value(before) || number == UNSAVED {
                continue;
            }
            let position = number.wrapping_sub(1);
            let is_taken = has_row.get_mut(position as usize).ok_or_else(|| off_the_roster().in_element(index))?;
            if std::mem::replace(is_taken, true) {
                return Err(Error::damaged("an entity has this component twice").in_element(index));
            }
            rows.push((position, value));
        }
        Ok(Self(rows, PhantomData))
    }

    fn __walk(&mut self, walker: &mut Walker<'_>) {
        self.0.iter_mut().for_each(|(_, value)| S::Codec::walk(value, walker));
    }
}
