//! Strings.

use std::rc::Rc;
use std::sync::Arc;

use super::pointers::OnHeap;
use crate::engine::{Load, Reader, Refs, Save, Sharing, Unbatched, Writer};
use crate::error::Result;
use crate::schema::{Expected, Handle, Leaf, Saved};

macro_rules! save_text {
    ($($type:ty: $batching:ty, $sharing:ident;)*) => {$(
        impl Save for $type {
            const __REFS: Refs = Refs::None;
            const __SHARING: Sharing = Sharing::$sharing;
            type __Batching = $batching;

            fn __saved() -> Saved {
                Saved::Leaf(Leaf::Text)
            }

            #[inline]
            fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                writer.put_text(at.column(), self)
            }
        }
    )*};
}

macro_rules! load_text {
    ($($type:ty $(: $overhead:expr)?),*) => {$(
        crate::engine::by_value!([] $type);

        impl Load for $type {
            const __REFS: Refs = Refs::None;
            type __Batching = Unbatched;

            fn __expected() -> Expected {
                Expected::Leaf(Leaf::Text)
            }

            #[inline]
            fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                $(reader.budget.spend($overhead)?;)?
                reader.take_text(at.column()).map(Self::from)
            }
        }
    )*};
}

/// A shared string's two counts, and its padding.
pub(super) const SHARED: u64 = 24;

save_text! {
    str: Unbatched, Copied;
    String: OnHeap, Object;
}

load_text!(String, Box<str>, Rc<str>: SHARED, Arc<str>: SHARED);
