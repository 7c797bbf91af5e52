//! Containers of adapters, which store the same container of values.

use std::collections::{LinkedList, VecDeque};

use super::adapter::{LoadAs, SaveAs};
use super::{OnStack, Reader, Refs, Walker, Writer, arrays, options, sequences};
use crate::error::Result;
use crate::schema::{Description, Expected, Handle, Saved};

/// `$type` and `$adapter` are one container, of `T` and of `A`.
macro_rules! nest_adapter {
    (
        $(@generics[$($generics:tt)*])? $type:ty as $adapter:ty,
        shape: |$element:ident| $shape:expr,
        $(expected: |$plain:ident| $expected:expr,)?
        save: |$value:ident, $writer:ident, $to:ident| $save:expr,
        load: |$reader:ident, $from:ident| $load:expr,
        parts: |$whole:ident| $parts:expr, $shared_parts:expr $(,)?
    ) => {
        impl<T, A: SaveAs<T, K, By>, K, By $(, $($generics)*)?> SaveAs<$type, [K; 1], By> for $adapter {
            const REFS: Refs = A::REFS;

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

            fn walk($whole: &mut $type, walker: &mut Walker<'_>) {
                if A::REFS.any() {
                    $parts.for_each(|part| A::walk(part, walker));
                }
            }

            fn walk_shared($whole: &$type, walker: &mut Walker<'_>) {
                if A::REFS.any() {
                    $shared_parts.for_each(|part| A::walk_shared(part, walker));
                }
            }
        }
    };
}

#[cfg(any(feature = "arrayvec-0_7", feature = "smallvec"))]
pub(crate) use nest_adapter;

macro_rules! nest_sequences {
    ($($type:ty as $adapter:ty),*) => {$(
        nest_adapter!(
            $type as $adapter,
            shape: |element| Description::Seq(element),
            save: |values, writer, at| sequences::save(values.iter(), writer, at, A::save),
            load: |reader, at| sequences::load(reader, at, A::load).map(FromIterator::from_iter),
            parts: |values| values.iter_mut(), values.iter(),
        );
    )*};
}

nest_sequences!(Vec<T> as Vec<A>, Box<[T]> as Box<[A]>, VecDeque<T> as VecDeque<A>);

nest_adapter!(
    LinkedList<T> as LinkedList<A>,
    shape: |element| Description::Seq(element),
    save: |values, writer, at| sequences::save_linked(values, writer, at, A::save),
    load: |reader, at| sequences::link(sequences::load(reader, at, A::load)?, reader),
    parts: |values| values.iter_mut(), values.iter(),
);

nest_adapter!(
    Option<T> as Option<A>,
    shape: |value| Description::Option(value),
    save: |value, writer, at| options::save(value.as_ref(), writer, at, A::save),
    load: |reader, at| options::load(reader, at, A::REFS, A::load),
    parts: |value| value.iter_mut(), value.iter(),
);

nest_adapter!(
    Box<T> as Box<A>,
    shape: |value| value(),
    save: |value, writer, at| writer.budget.spend_on::<T>(1).and_then(|()| A::save(value, writer, at)),
    load: |reader, at| {
        reader.budget.spend_on::<T>(1)?;
        reader.with_stack_for::<T, _>(|reader| A::load(reader, at).map(Box::new))
    },
    parts: |value| std::iter::once(&mut **value), std::iter::once(&**value),
);

nest_adapter!(
    @generics[const N: usize] [T; N] as [A; N],
    shape: |element| Description::Array(N, element),
    save: |values, writer, at| {
        let &[element] = writer.entry(at);
        writer.each(values, |value, writer| A::save(value, writer, element))
    },
    load: |reader, at| {
        let &[element] = reader.entry(at);
        arrays::load_each(reader, |reader| A::load(reader, element))
    },
    parts: |values| values.iter_mut(), values.iter(),
);
