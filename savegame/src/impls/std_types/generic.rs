//! Generic types that are stored as a stand-in, and that nest adapters.

/// Implements the codec for `$Type` and for its adapter: the same type with an adapter `$A`, of kind
/// `$K`, for each parameter `$T`. Loading needs `$Type` to implement `$Bound`.
///
/// `parts` has a pattern for each part that may hold references, with that part's adapter.
macro_rules! generic_codec {
    (
        $Type:ident<$($T:ident: $A:ident $K:ident),+> as $($Stored:ident)::+,
        save: |$value:ident| $save:expr,
        load: |$loaded:pat_param| $load:expr,
        parts: |$part:ident| [$($pattern:pat => $Adapter:ident),*] $(,)?
    ) => {
        $crate::impls::std_types::generic::generic_codec!(
            $Type<$($T: $A $K),+>: Sized as $($Stored)::+,
            save: |$value| $save,
            load: |$loaded| $load,
            walk: |whole, walker| { $(if let $pattern = whole { $Adapter::walk($part, walker) })* },
            walk_shared: { $(if let $pattern = whole { $Adapter::walk_shared($part, walker) })* },
        );
    };
    (
        $Type:ident<$($T:ident: $A:ident $K:ident),+>: $Bound:ident as $($Stored:ident)::+,
        save: |$value:ident| $save:expr,
        load: |$loaded:pat_param| $load:expr,
        walk: |$whole:ident, $walker:ident| $walk:block,
        walk_shared: $walk_shared:block $(,)?
    ) => {
        const _: () = {
            use $crate::impls::store_as::{Adapted, LoadAs, Same, SaveAs};
            use $crate::impls::containers::through_adapter;
            use $crate::impls::proxies::Through;
            use $crate::engine::{Load, Reader, Refs, Save, Walker, Writer};
            use $crate::error::Result;
            use $crate::schema::{Expected, Handle, Saved};

            type Lent<'a, $($T, $A, $K,)+ By> = $($Stored)::+<$(Through<&'a $T, $A, $K, By>),+>;
            type Owned<$($T, $A, $K,)+ Mark> = $($Stored)::+<$(Through<$T, $A, $K, Mark>),+>;

            impl<$($T, $K, $A: SaveAs<$T, $K, By>,)+ By> SaveAs<$Type<$($T),+>, ($($K,)+), By> for $Type<$($A),+> {
                const REFS: Refs = Refs::None$(.and($A::REFS))+;
                type Batching = Adapted<Self, ($($K,)+), By>;

                fn saved() -> Saved {
                    Lent::<$($T, $A, $K,)+ By>::__saved()
                }

                #[inline]
                fn save($value: &$Type<$($T),+>, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                    let stored: Lent<'_, $($T, $A, $K,)+ By> = $save;
                    stored.__save(writer, at)
                }
            }

            #[allow(irrefutable_let_patterns)]
            impl<$($T: 'static, $K: 'static, $A: LoadAs<$T, $K, Mark> + 'static,)+ Mark: 'static>
                LoadAs<$Type<$($T),+>, ($($K,)+), Mark> for $Type<$($A),+>
            where
                $Type<$($T),+>: $Bound,
            {
                const REFS: Refs = Refs::None$(.and($A::REFS))+;
                type Batching = Adapted<Self, ($($K,)+), Mark>;

                fn expected() -> Expected {
                    Owned::<$($T, $A, $K,)+ Mark>::__expected()
                }

                #[inline]
                fn load(reader: &mut Reader<'_>, at: Handle) -> Result<$Type<$($T),+>> {
                    let $loaded = Owned::<$($T, $A, $K,)+ Mark>::__load(reader, at)?;
                    let value = $load;
                    Ok(value)
                }

                fn walk($whole: &mut $Type<$($T),+>, $walker: &mut Walker<'_>) $walk

                fn walk_shared($whole: &$Type<$($T),+>, $walker: &mut Walker<'_>) $walk_shared
            }

            through_adapter!(
                [$($T),+] [] $Type<$($T),+> as $Type<$($crate::impls::tuples::same!($T)),+>,
                ($($crate::impls::tuples::same!($T),)+), $Bound
            );
        };
    };
}

pub(super) use generic_codec;
