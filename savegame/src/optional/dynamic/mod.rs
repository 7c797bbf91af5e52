//! What `#[savegame::dynamic]` calls. A trait object is stored as an enum, with a variant for each implementor.

mod build;
mod implementors;
mod load;

use std::any::Any;
pub use std::cell::RefCell;
pub use std::marker::{Send, Sync};
pub use std::primitive::str;
pub use std::sync::{Mutex, OnceLock, RwLock};

pub use build::{Builds, Pointer, Unfit, Unsize};
pub use implementors::{Implementor, Implementors};
pub use inventory::submit;
pub use load::ByImplementor;

pub use crate::engine::Sharing;
use crate::engine::{Load, Save, Walker, Writer};
use crate::error::Result;
use crate::schema::Handle;

/// `dyn Trait`, alone or with `Send` and `Sync`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a trait object that can be saved",
    label = "this trait has no `#[savegame::dynamic]`",
    note = "write `#[savegame::dynamic]` on the trait"
)]
#[allow(missing_docs)]
pub trait Dynamic: 'static {
    /// What the enum is called.
    const NAME: &'static str;

    fn implementors() -> &'static OnceLock<Implementors<Self>>;
    fn value(&self) -> &dyn Value;
    fn value_mut(&mut self) -> &mut dyn Value;
}

/// Gives a trait without the attribute an error that says so.
pub const fn require<D: Dynamic + ?Sized>() {}

/// An implementor, without its type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved and loaded as a trait object",
    label = "this type does not implement both `Save` and `Load`",
    note = "add `#[derive(Save, Load)]` to it"
)]
#[allow(missing_docs)]
pub trait Value: Any {
    fn save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()>;
    fn walk(&mut self, walker: &mut Walker<'_>);
    fn walk_shared(&self, walker: &mut Walker<'_>);
    fn rust_name(&self) -> &'static str;

    /// How the type is listed among a trait's implementors.
    fn description() -> implementors::Description
    where
        Self: Sized;
}

#[diagnostic::do_not_recommend]
impl<T: Save + Load> Value for T {
    fn save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.one::<T, <T as Save>::__Batching>(self, at)
    }

    fn walk(&mut self, walker: &mut Walker<'_>) {
        self.__walk(walker);
    }

    fn walk_shared(&self, walker: &mut Walker<'_>) {
        self.__walk_shared(walker);
    }

    fn rust_name(&self) -> &'static str {
        std::any::type_name::<T>()
    }

    fn description() -> implementors::Description {
        implementors::Description::of::<T>()
    }
}

/// Saves the value of a `D`.
pub fn save<D: Dynamic + ?Sized>(value: &dyn Value, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
    let implementors = Implementors::<D>::get();
    let (tag, name) = implementors.variant_of(value)?;
    writer.enter()?;
    let variant = match implementors.variants.len() {
        ..=256 => writer.variant::<256, false>(at, tag),
        _ => writer.variant::<257, false>(at, tag),
    };
    writer.field_with(Value::save, value, variant.field(0), implementors::FIELD);
    writer.leave_variant(name)
}
