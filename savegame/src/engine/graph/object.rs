//! A shared object, as a save sees it.

use crate::engine::Writer;
use crate::error::Result;
use crate::schema::Handle;

/// A strong pointer, without its type. Holding it keeps another object from taking its address.
pub(crate) trait SavedObject {
    fn save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()>;
    fn size(&self) -> usize;
    fn is_trait_object(&self) -> bool;
    /// The pointer's type.
    fn rust_name(&self) -> &'static str;
}

/// An object's table, and where it is in memory.
pub(super) type Address = (u32, usize);

/// Whether a `Weak` that is met now could be set after its object has been built and shared.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Access {
    #[default]
    Frozen,
    InCell,
    BehindProxy,
}
