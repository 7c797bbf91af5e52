//! Compile-time checks that need a field's type, and so cannot be made by the derive itself.

use std::marker::PhantomData;

use super::{Load, Refs, Save};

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
    ($($function:ident, $trait:ident, $message:literal, $label:literal;)*) => {$(
        #[allow(missing_docs)]
        #[diagnostic::on_unimplemented(message = $message, label = $label)]
        pub trait $trait {}

        #[diagnostic::do_not_recommend]
        impl $trait for Check<true> {}

        #[allow(missing_docs)]
        pub const fn $function<C: $trait>() {}
    )*};
}

checks! {
    check_unmarked, NeedsNoTarget,
        "this field holds references, but is not marked", "write `#[target]` on this field";
    check_marked, NeedsTarget,
        "`#[target]` is on a field that holds no references", "remove it: references inside a derived type are marked in that type";
    check_replaced, IsOlder,
        "the number of this `until` must exceed the old type's own version", "raise this number above every number in the old type's attributes";
}
