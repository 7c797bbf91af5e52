//! Compile-time checks that need a field's type, and so cannot be made by the derive itself.

use std::marker::PhantomData;

use super::read_from::{NextField, ReadFrom};
use super::store_as::{LoadAs, Loading, SaveAs, Saving};
use crate::engine::batch::{BatchLayout, RowMut};
use crate::engine::{Load, LoadBatching, Reader, Refs, Save, SaveBatching, Walker, Writer};
use crate::error::Result;
use crate::schema::{Expected, Field, Handle, Saved};

/// The derive reaches a field's impl through this, since a missing `Save` would be reported with a
/// list of unrelated types that have it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    label = "this type, or one inside it, does not implement `Save`",
    note = "if that type is yours, add `#[derive(Save)]` to it",
    note = "otherwise store the field through `#[save(with = As<Proxy>)]` or `#[save(serde)]`, or leave it out with `#[save(skip)]`"
)]
#[allow(missing_docs)]
pub trait Savable {
    const LAYOUT: BatchLayout;

    fn saved() -> Saved;
    fn save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()>;
    fn field<const BATCHED: bool>(&self, writer: &mut Writer<'_>, field: Field, name: &'static str);
    fn transparent<const BATCHED: bool>(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()>;
    fn put(&self, fields: &mut RowMut<'_>) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T: Save + ?Sized> Savable for T {
    const LAYOUT: BatchLayout = <T::__Batching>::LAYOUT;

    fn saved() -> Saved {
        T::__saved()
    }

    #[inline(always)]
    fn save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        self.__save(writer, at)
    }

    #[inline(always)]
    fn field<const BATCHED: bool>(&self, writer: &mut Writer<'_>, field: Field, name: &'static str) {
        writer.field::<T, BATCHED>(self, field, name);
    }

    #[inline(always)]
    fn transparent<const BATCHED: bool>(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        if BATCHED { writer.out_of_line(self, at) } else { self.__save(writer, at) }
    }

    #[inline(always)]
    fn put(&self, fields: &mut RowMut<'_>) -> bool {
        fields.put(self)
    }
}

/// The same for loading.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be loaded",
    label = "this type, or one inside it, does not implement `Load`",
    note = "if that type is yours, add `#[derive(Load)]` to it",
    note = "otherwise store the field through `#[save(with = As<Proxy>)]` or `#[save(serde)]`, or leave it out with `#[save(skip)]`"
)]
#[allow(missing_docs)]
pub trait Loadable: Sized {
    const LAYOUT: BatchLayout;

    fn expected() -> Expected;
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<Self>;
    fn field<const INLINE: bool>(
        reader: &mut Reader<'_>,
        fields: &mut impl NextField,
        name: &'static str,
    ) -> Result<Self>;
    fn optional(reader: &mut Reader<'_>, fields: &mut impl NextField, name: &'static str) -> Result<Option<Self>>;
    fn transparent(reader: &mut Reader<'_>, from: impl ReadFrom) -> Result<Self>;
    fn walk(&mut self, walker: &mut Walker<'_>);
    fn walk_shared(&self, walker: &mut Walker<'_>);
}

#[diagnostic::do_not_recommend]
impl<T: Load> Loadable for T {
    const LAYOUT: BatchLayout = <T::__Batching>::LAYOUT;

    fn expected() -> Expected {
        T::__expected()
    }

    #[inline(always)]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        T::__load(reader, at)
    }

    #[inline(always)]
    fn field<const INLINE: bool>(
        reader: &mut Reader<'_>,
        fields: &mut impl NextField,
        name: &'static str,
    ) -> Result<T> {
        fields.field::<T, INLINE>(reader, name)
    }

    #[inline(always)]
    fn optional(reader: &mut Reader<'_>, fields: &mut impl NextField, name: &'static str) -> Result<Option<T>> {
        fields.optional(reader, name)
    }

    #[inline(always)]
    fn transparent(reader: &mut Reader<'_>, from: impl ReadFrom) -> Result<T> {
        from.transparent(reader)
    }

    #[inline(always)]
    fn walk(&mut self, walker: &mut Walker<'_>) {
        self.__walk(walker);
    }

    #[inline(always)]
    fn walk_shared(&self, walker: &mut Walker<'_>) {
        self.__walk_shared(walker);
    }
}

/// The same for a field's adapter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an adapter that can save `{T}`",
    label = "this adapter does not fit the field",
    note = "an adapter implements `Adapter<{T}>`, or has the field's own shape, as `Vec<Serde>` has for a `Vec`",
    note = "`As<P>` needs `P: Save`, and either `P: From<&T>`, or `P: From<T>` with `T: Clone`",
    note = "`Serde` needs `T: Serialize`, and `SerdeAround<E>` also needs `#[save(serde_element)]` on `E`"
)]
#[allow(missing_docs)]
pub trait SavingAdapter<T, Kind, By> {
    const ITEMS: Saving<T, By>;
}

#[diagnostic::do_not_recommend]
impl<A: SaveAs<T, Kind, By>, T, Kind, By> SavingAdapter<T, Kind, By> for A {
    const ITEMS: Saving<T, By> = <A as SaveAs<T, Kind, By>>::ITEMS;
}

/// The same for loading.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an adapter that can load `{T}`",
    label = "this adapter does not fit the field",
    note = "an adapter implements `Adapter<{T}>`, or has the field's own shape, as `Vec<Serde>` has for a `Vec`",
    note = "`As<P>` needs `P: Load`, and `T: From<P>` or `T: TryFrom<P>`",
    note = "`Serde` needs `T: DeserializeOwned`, and `SerdeAround<E>` also needs `#[save(serde_element)]` on `E`"
)]
#[allow(missing_docs)]
pub trait LoadingAdapter<T, Kind, Mark> {
    const ITEMS: Loading<T, Mark>;
}

#[diagnostic::do_not_recommend]
impl<A: LoadAs<T, Kind, Mark>, T, Kind, Mark> LoadingAdapter<T, Kind, Mark> for A {
    const ITEMS: Loading<T, Mark> = <A as LoadAs<T, Kind, Mark>>::ITEMS;
}

/// Facts about a type that is saved. Inherent constants win over `Unknown`'s, so a type that
/// cannot be saved at all gets no second error from these checks.
pub struct SaveFacts<T: ?Sized>(PhantomData<T>);

/// The same for a type that is loaded.
pub struct LoadFacts<T: ?Sized>(PhantomData<T>);

#[allow(missing_docs)]
impl<T: Save + ?Sized> SaveFacts<T> {
    pub const REFS: Refs = T::__REFS;
}

#[allow(missing_docs)]
impl<T: Load> LoadFacts<T> {
    pub const REFS: Refs = T::__REFS;
    pub const VERSION: u32 = T::__VERSION;
}

/// Answers that pass every check.
#[allow(missing_docs)]
pub trait Unknown {
    const REFS: Refs = Refs::Proxied;
    const VERSION: u32 = 0;
}

impl<T: ?Sized> Unknown for SaveFacts<T> {}
impl<T: ?Sized> Unknown for LoadFacts<T> {}

#[allow(missing_docs)]
impl Refs {
    pub const fn needs_no_mark(self) -> bool {
        !matches!(self, Self::Direct)
    }

    pub const fn allows_mark(self) -> bool {
        matches!(self, Self::Direct | Self::Proxied)
    }
}

/// The outcome of a check, as a type, so that its failure is reported with a trait's own message.
pub struct Check<const PASSED: bool>;

macro_rules! checks {
    ($($trait:ident, $message:literal, $label:literal;)*) => {$(
        #[allow(missing_docs)]
        #[diagnostic::on_unimplemented(message = $message, label = $label)]
        pub trait $trait {
            const HOLDS: () = ();
        }

        #[diagnostic::do_not_recommend]
        impl $trait for Check<true> {}
    )*};
}

checks! {
    NeedsNoTarget,
        "this field holds references, but is not marked", "write `#[target]` on this field";
    NeedsTarget,
        "`#[target]` is on a field that holds no references", "remove it: references inside a derived type are marked in that type";
    IsOlder,
        "the number of this `until` must exceed the old type's own version", "raise this number above every number in the old type's attributes";
}
