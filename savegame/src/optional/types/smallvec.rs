//! `SmallVec`.

use smallvec::{Array, SmallVec};

use super::inline_vec::{InlineVec, inline_vec_codec};
use crate::error::Result;
use crate::impls::upgrade::{elements, upgrade_container};

impl<Items: Array> InlineVec<Items::Item> for SmallVec<Items> {
    #[inline]
    fn empty_for(_len: usize, capacity: usize) -> Result<Self> {
        Ok(Self::with_capacity(capacity))
    }

    #[inline]
    fn add(&mut self, element: Items::Item) {
        self.push(element);
    }
}

inline_vec_codec!([Items: Array<Item = T>] SmallVec<Items>, [Adapters: Array<Item = A>] SmallVec<Adapters>, SmallVec<[Same; 1]>);

upgrade_container!([Old: Array<Item = A>, New: Array<Item = B>] |old: SmallVec<Old>, reader, _| -> SmallVec<New> {
    SmallVec::from_vec(elements(old, reader)?)
});
