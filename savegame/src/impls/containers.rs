//! Writing a container once: as an adapter of adapters, which with `_` for every part is the plain container.

/// Implements the adapter for a container with one kind of part. `$type` and `$adapter` are that container, of `T`
/// and of `A`.
macro_rules! nest_adapter {
    (
        $(@generics[$($generics:tt)*])? $type:ty as $adapter:ty,
        shape: |$element:ident| $shape:expr,
        $(expected: |$plain:ident| $expected:expr,)?
        save: |$value:ident, $writer:ident, $to:ident| $save:expr,
        load: |$reader:ident, $from:ident| $load:expr,
        parts: |$whole:ident| $parts:expr, $shared_parts:expr $(,)?
    ) => {
        const _: () = {
            use $crate::impls::store_as::{Adapted, LoadAs, SaveAs};
            use $crate::engine::{Reader, Refs, Walker, Writer};
            use $crate::error::Result;
            use $crate::schema::{Expected, Handle, Saved};

            impl<T, A: SaveAs<T, K, By>, K, By $(, $($generics)*)?> SaveAs<$type, [K; 1], By> for $adapter {
                const REFS: Refs = A::REFS;
                type Batching = Adapted<Self, [K; 1], By>;

                fn saved() -> Saved {
                    let $element: fn() -> Saved = A::saved;
                    $shape
                }

                #[inline]
                fn save($value: &$type, $writer: &mut Writer<'_>, $to: Handle) -> Result<()> {
                    $save
                }
            }

            impl<T, A: LoadAs<T, K, Mark>, K, Mark $(, $($generics)*)?> LoadAs<$type, [K; 1], Mark> for $adapter {
                const REFS: Refs = A::REFS;
                type Batching = Adapted<Self, [K; 1], Mark>;

                fn expected() -> Expected {
                    let expected = || {
                        let $element: fn() -> Expected = A::expected;
                        $shape
                    };
                    $(let $plain = expected; let expected = || $expected;)?
                    expected()
                }

                #[inline]
                fn load($reader: &mut Reader<'_>, $from: Handle) -> Result<$type> {
                    $load
                }

                #[inline]
                fn walk($whole: &mut $type, walker: &mut Walker<'_>) {
                    if const { A::REFS.any() } {
                        $parts.for_each(|part| A::walk(part, walker));
                    }
                }

                #[inline]
                fn walk_shared($whole: &$type, walker: &mut Walker<'_>) {
                    if const { A::REFS.any() } {
                        $shared_parts.for_each(|part| A::walk_shared(part, walker));
                    }
                }
            }
        };
    };
}

/// Implements `Save`, `Load` or both for a container, by way of `$adapter`. The first brackets hold its parts,
/// and the second any other generics. Unless it is given a batching, it is all out of line.
macro_rules! through_adapter {
    ([$($T:ident),*] [$($more:tt)*] $type:ty as $adapter:ty, $kind:ty, $($load_bound:tt)*) => {
        $crate::impls::containers::through_adapter!(save [$($T),*] [$($more)*] $type as $adapter, $kind, $crate::engine::Unbatched);
        $crate::impls::containers::through_adapter!(
            load [$($T),*] [$($more)*] $type as $adapter, $kind, $crate::engine::Unbatched, where [$($load_bound)*]
        );
    };
    (save [$($T:ident),*] [$($more:tt)*] $type:ty as $adapter:ty, $kind:ty, $batching:ty) => {
        const _: () = {
            use $crate::impls::store_as::{SaveAs};
            use $crate::engine::{Refs, Save, Writer};
            use $crate::error::Result;
            use $crate::schema::{Handle, Saved};

            impl<$($T: Save,)* $($more)*> Save for $type {
                const __REFS: Refs = <$adapter as SaveAs<Self, $kind, ()>>::REFS;
                type __Batching = $batching;

                fn __saved() -> Saved {
                    <$adapter as SaveAs<Self, $kind, ()>>::saved()
                }

                #[inline(always)]
                fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                    <$adapter as SaveAs<Self, $kind, ()>>::save(self, writer, at)
                }
            }
        };
    };
    (load [$($T:ident),*] [$($more:tt)*] $type:ty as $($rest:tt)*) => {
        $crate::engine::by_value!([$($T,)* $($more)*] $type);
        $crate::impls::containers::through_adapter!(load_only [$($T),*] [$($more)*] $type as $($rest)*);
    };
    // For a container that implements `Pointee` by itself.
    (
        load_only [$($T:ident),*] [$($more:tt)*] $type:ty as $adapter:ty, $kind:ty, $batching:ty
        $(, where [$($bound:tt)*])?
    ) => {
        const _: () = {
            use $crate::impls::store_as::{LoadAs};
            use $crate::engine::{Load, Reader, Refs, Walker};
            use $crate::error::Result;
            use $crate::schema::{Expected, Handle};

            impl<$($T: Load,)* $($more)*> Load for $type
            where
                Self: 'static $(+ $($bound)*)?,
            {
                const __REFS: Refs = <$adapter as LoadAs<Self, $kind, ()>>::REFS;
                type __Batching = $batching;

                fn __expected() -> Expected {
                    <$adapter as LoadAs<Self, $kind, ()>>::expected()
                }

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
                    <$adapter as LoadAs<Self, $kind, ()>>::load(reader, at)
                }

                #[inline]
                fn __walk(&mut self, walker: &mut Walker<'_>) {
                    <$adapter as LoadAs<Self, $kind, ()>>::walk(self, walker);
                }

                #[inline]
                fn __walk_shared(&self, walker: &mut Walker<'_>) {
                    <$adapter as LoadAs<Self, $kind, ()>>::walk_shared(self, walker);
                }
            }
        };
    };
}

pub(crate) use {nest_adapter, through_adapter};
