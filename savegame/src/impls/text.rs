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
    ($($type:ty, $take:ident $(, $overhead:expr)?;)*) => {$(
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
                $take(reader, at).map(Self::from)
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

load_text! {
    String, take_boxed;
    Box<str>, take_boxed;
    Rc<str>, take_borrowed, SHARED;
    Arc<str>, take_borrowed, SHARED;
}

/// Every string field shares this, and a box is a word less to return than a `String`.
#[inline(never)]
fn take_boxed(reader: &mut Reader<'_>, at: Handle) -> Result<Box<str>> {
    take_borrowed(reader, at).map(Box::from)
}

#[inline]
fn take_borrowed<'r>(reader: &'r mut Reader<'_>, at: Handle) -> Result<&'r str> {
    reader.take_text(at.column())
}
