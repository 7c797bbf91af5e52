//! Converting an old type that has no `convert`: by `TryFrom`, or else element by element.
//!
//! Both ways can be open, as for an unchanged `Vec` inside a tuple, and then `TryFrom` has to win.
//! So the derive passes a tree with an integer literal for each type that the attribute spells. The
//! compiler infers [`Whole`] or [`Each`] where only one works, and otherwise falls back to `i32`.

use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::fmt::Debug;
use std::hash::{BuildHasher, Hash};
use std::num::{Saturating, Wrapping};
use std::ops::{Bound, Range};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

use super::derived::explain;
use super::sequences::FromVec;
use crate::engine::{OnStack, Reader};
use crate::error::{Error, Result};

/// The way of `TryFrom`.
type Whole = i32;

/// The way of converting each element.
pub(crate) type Each = u8;

/// A node of the tree: `(way, parts)`, or `()` where nothing is spelt and any way will do.
pub trait Allows<Way> {
    /// The nodes of the type's parameters.
    type Parts: List;
}

impl<Way, Parts: List> Allows<Way> for (Way, Parts) {
    type Parts = Parts;
}

impl<Way> Allows<Way> for () {
    type Parts = ();
}

/// A list of nodes, as `(first, rest)`. It goes on with `()` for ever.
#[allow(missing_docs)]
pub trait List {
    type First;
    type Rest: List;
}

impl<First, Rest: List> List for (First, Rest) {
    type First = First;
    type Rest = Rest;
}

impl List for () {
    type First = ();
    type Rest = ();
}

pub(crate) type First<Tree> = <<Tree as Allows<Each>>::Parts as List>::First;
pub(crate) type Second<Tree> = <<<Tree as Allows<Each>>::Parts as List>::Rest as List>::First;

/// An old type that converts with no help. `Impl` is inferred, and keeps the impls from overlapping.
#[diagnostic::on_unimplemented(
    message = "the old type `{Self}` does not convert to `{New}`",
    label = "there is no `TryFrom` from this type",
    note = "add `convert = |old| ...` to this `until`, or if one of the types is yours, implement `From<{Self}> for {New}`",
    note = "a container converts by itself if it is the same container on both sides, and its elements convert"
)]
pub trait Upgrade<New, Tree, Impl>: Sized {
    /// The new value, or why there is none.
    fn convert(self, reader: &mut Reader<'_>) -> Result<New>;

    /// Arrays override this to stay off the stack.
    #[inline]
    fn convert_boxed(self: Box<Self>, reader: &mut Reader<'_>) -> Result<Box<New>> {
        reader.with_stack_for::<(Self, New), _>(|reader| (*self).convert(reader).map(Box::new))
    }

    /// Converts a field of `owner`, or its whole value, for the attribute `origin`.
    #[inline]
    fn upgrade(
        self,
        _: Tree,
        reader: &mut Reader<'_>,
        owner: &'static str,
        field: &'static str,
        origin: &'static str,
    ) -> Result<New> {
        let new = self.convert(reader).map_err(|error| explain(error, field, origin));
        // What owns nothing holds no set.
        if const { std::mem::needs_drop::<Self>() } {
            reader.end_conversion(owner, field);
        }
        new
    }
}

#[diagnostic::do_not_recommend]
impl<Old: TryInto<New, Error: Debug>, New, Tree: Allows<Whole>> Upgrade<New, Tree, ()> for Old {
    #[inline]
    fn convert(self, _: &mut Reader<'_>) -> Result<New> {
        super::as_proxy::convert(self)
            .map_err(|error| error.followed_by("to choose another value, write `convert = |old| ...`"))
    }
}

/// Converts the elements of a sequence, in order.
pub(crate) fn elements<A: Upgrade<B, Tree, Impl>, B, Tree, Impl>(
    old: impl IntoIterator<Item = A, IntoIter: ExactSizeIterator>,
    reader: &mut Reader<'_>,
) -> Result<Vec<B>> {
    let old = old.into_iter();
    reader.budget.spend_on::<B>(old.len())?;
    reader.with_stack_for::<(A, B), _>(|reader| {
        let mut new = Vec::with_capacity(old.len());
        for (index, element) in old.enumerate() {
            new.push(element.convert(reader).map_err(|error| error.in_element(index))?);
        }
        Ok(new)
    })
}

#[cold]
pub(crate) fn keys_collide() -> Error {
    let error = Error::invalid("two keys convert to the same key").followed_by(super::maps::MERGE);
    error.followed_by("if the old map is behind an alias or inside another container, write `convert = |old| ...`")
}

/// Implements `Upgrade` for a container of `A` that becomes one of `B`. `$convert` converts one element.
macro_rules! upgrade_container {
    (
        $([$($generics:tt)*])? |$old:ident: $Old:ty, $reader:ident, $convert:pat_param| -> $New:ty $body:block
        $(where $($bounds:tt)*)?
    ) => {
        #[diagnostic::do_not_recommend]
        impl<A, B, Tree, Impl, $($($generics)*)?> $crate::impls::upgrade::Upgrade<$New, Tree, (Impl,)> for $Old
        where
            Tree: $crate::impls::upgrade::Allows<$crate::impls::upgrade::Each>,
            A: $crate::impls::upgrade::Upgrade<B, $crate::impls::upgrade::First<Tree>, Impl>,
            $($($bounds)*)?
        {
            fn convert(self, $reader: &mut $crate::engine::Reader<'_>) -> $crate::Result<$New> {
                let ($old, $convert) = (self, A::convert);
                Ok($body)
            }
        }
    };
}

/// The same for a map and a set with std's methods. A hash table's order means nothing, so paths have no index.
macro_rules! upgrade_map_and_set {
    ($Map:ident, $Set:ident $(, $S:ident, $Hasher:ident)?; keys: $($key_bounds:tt)*) => {
        $crate::impls::upgrade::upgrade_container!(
            $([$S, $Hasher: BuildHasher + Default])? |old: $Set<A $(, $S)?>, reader, convert| -> $Set<B $(, $Hasher)?> {
                reader.budget.spend_on::<B>(old.len())?;
                reader.budget.spend_on_nodes::<B>(old.len())?;
                let mut new = $Set::default();
                for (key, ()) in $crate::impls::maps::Table::take_in_fixed_order(&mut { old }) {
                    let is_new = new.insert(convert(key, reader).map_err(|error| error.under("[]"))?);
                    reader.context.history.merged_in_conversion += u64::from(!is_new);
                }
                new
            } where $Set<A $(, $S)?>: $crate::impls::maps::Table<Key = A, Value = ()>, B: $($key_bounds)*
        );

        const _: () = {
            use $crate::engine::Reader;
            use $crate::impls::upgrade::{Allows, Each, First, Second, Upgrade, keys_collide};
            use $crate::error::Result;

            #[diagnostic::do_not_recommend]
            impl<K, V, Key: $($key_bounds)*, Value, Tree, KeyImpl, ValueImpl $(, $S, $Hasher: BuildHasher + Default)?>
                Upgrade<$Map<Key, Value $(, $Hasher)?>, Tree, (KeyImpl, ValueImpl)> for $Map<K, V $(, $S)?>
            where
                Tree: Allows<Each>,
                K: Upgrade<Key, First<Tree>, KeyImpl>,
                V: Upgrade<Value, Second<Tree>, ValueImpl>,
            {
                fn convert(self, reader: &mut Reader<'_>) -> Result<$Map<Key, Value $(, $Hasher)?>> {
                    reader.budget.spend_on::<(Key, Value)>(self.len())?;
                    reader.budget.spend_on_nodes::<(Key, Value)>(self.len())?;
                    let mut new = $Map::default();
                    for (key, value) in self {
                        let key = key.convert(reader).map_err(|error| error.under("[].key"))?;
                        if new.insert(key, value.convert(reader).map_err(|error| error.under("[]"))?).is_some() {
                            return Err(keys_collide());
                        }
                    }
                    Ok(new)
                }
            }
        };
    };
}

#[allow(unused_imports, reason = "features use them")]
pub(crate) use {upgrade_container, upgrade_map_and_set};

upgrade_map_and_set!(HashMap, HashSet, S, Hasher; keys: Hash + Eq);
upgrade_map_and_set!(BTreeMap, BTreeSet; keys: Ord);

upgrade_container!(|old: Vec<A>, reader, _| -> Vec<B> { elements(old, reader)? });
upgrade_container!(|old: VecDeque<A>, reader, _| -> VecDeque<B> { elements(old, reader)?.into() });
upgrade_container!(|old: Box<[A]>, reader, _| -> Box<[B]> { elements(old, reader)?.into() });
upgrade_container!(|old: LinkedList<A>, reader, _| -> LinkedList<B> {
    FromVec::from_vec(elements(old, reader)?, reader)?
});
upgrade_container!(|old: BinaryHeap<A>, reader, _| -> BinaryHeap<B> { elements(old.into_vec(), reader)?.into() } where B: Ord);
upgrade_container!(|old: Option<A>, reader, convert| -> Option<B> { old.map(|old| convert(old, reader)).transpose()? });
upgrade_container!(|old: Box<A>, reader, _| -> Box<B> {
    reader.budget.spend_on::<B>(1)?;
    A::convert_boxed(old, reader)?
});
upgrade_container!(|old: Range<A>, reader, convert| -> Range<B> {
    convert(old.start, reader)?..convert(old.end, reader)?
});
upgrade_container!(|old: Bound<A>, reader, convert| -> Bound<B> {
    match old {
        Bound::Included(end) => Bound::Included(convert(end, reader)?),
        Bound::Excluded(end) => Bound::Excluded(convert(end, reader)?),
        Bound::Unbounded => Bound::Unbounded,
    }
});

macro_rules! upgrade_wrappers {
    ($($($Wrapper:ident)|+: |$old:ident| $inner:expr;)*) => {$($(
        upgrade_container!(|$old: $Wrapper<A>, reader, convert| -> $Wrapper<B> { convert($inner, reader)?.into() });
    )+)*};
}

upgrade_wrappers! {
    Cell | RefCell: |cell| cell.into_inner();
    Mutex | RwLock: |lock| lock.into_inner().unwrap_or_else(PoisonError::into_inner);
}

upgrade_container!(|old: Reverse<A>, reader, convert| -> Reverse<B> { Reverse(convert(old.0, reader)?) });
upgrade_container!(|old: Wrapping<A>, reader, convert| -> Wrapping<B> { Wrapping(convert(old.0, reader)?) });
upgrade_container!(|old: Saturating<A>, reader, convert| -> Saturating<B> { Saturating(convert(old.0, reader)?) });
upgrade_container!(|old: OnceCell<A>, reader, convert| -> OnceCell<B> {
    old.into_inner().map(|old| convert(old, reader)).transpose()?.map_or_else(OnceCell::new, OnceCell::from)
});
upgrade_container!(|old: OnceLock<A>, reader, convert| -> OnceLock<B> {
    old.into_inner().map(|old| convert(old, reader)).transpose()?.map_or_else(OnceLock::new, OnceLock::from)
});

#[diagnostic::do_not_recommend]
impl<A, B, Tree, Impl, const N: usize> Upgrade<[B; N], Tree, (Impl,)> for [A; N]
where
    Tree: Allows<Each>,
    A: Upgrade<B, First<Tree>, Impl>,
{
    fn convert(self, reader: &mut Reader<'_>) -> Result<[B; N]> {
        Ok(elements(self, reader)?.try_into().unwrap_or_else(|_| unreachable!("the lengths are the same")))
    }

    fn convert_boxed(self: Box<Self>, reader: &mut Reader<'_>) -> Result<Box<[B; N]>> {
        Ok(elements(<[A]>::into_vec(self), reader)?
            .try_into()
            .unwrap_or_else(|_| unreachable!("the lengths are the same")))
    }
}

#[diagnostic::do_not_recommend]
impl<T, E, NewT, NewE, Tree, OkImpl, ErrImpl> Upgrade<Result<NewT, NewE>, Tree, (OkImpl, ErrImpl)> for Result<T, E>
where
    Tree: Allows<Each>,
    T: Upgrade<NewT, First<Tree>, OkImpl>,
    E: Upgrade<NewE, Second<Tree>, ErrImpl>,
{
    fn convert(self, reader: &mut Reader<'_>) -> Result<Result<NewT, NewE>> {
        match self {
            Ok(value) => value.convert(reader).map(Ok),
            Err(error) => error.convert(reader).map(Err),
        }
    }
}

/// Implements each prefix of the list. `$list` is what is left of the tree's parts after that prefix.
macro_rules! upgrade_tuples {
    ($list:ty; [$($done:tt)*]) => {};
    ($list:ty; [$(($($done:tt)*))*] $index:tt $A:ident $B:ident $Impl:ident $($rest:tt)*) => {
        upgrade_tuple!($(($($done)*))* ($index $A $B $Impl <$list as List>::First));
        upgrade_tuples!(<$list as List>::Rest; [$(($($done)*))* ($index $A $B $Impl <$list as List>::First)] $($rest)*);
    };
}

macro_rules! upgrade_tuple {
    ($(($index:tt $A:ident $B:ident $Impl:ident $node:ty))*) => {
        #[diagnostic::do_not_recommend]
        impl<Tree: Allows<Each>, $($A: Upgrade<$B, $node, $Impl>, $B, $Impl),*> Upgrade<($($B,)*), Tree, ($($Impl,)*)>
            for ($($A,)*)
        {
            fn convert(self, reader: &mut Reader<'_>) -> Result<($($B,)*)> {
                Ok(($(self.$index.convert(reader).map_err(|error| error.in_field(stringify!($index)))?,)*))
            }
        }
    };
}

upgrade_tuples!(<Tree as Allows<Each>>::Parts; []
    0 A0 B0 I0 1 A1 B1 I1 2 A2 B2 I2 3 A3 B3 I3 4 A4 B4 I4 5 A5 B5 I5 6 A6 B6 I6 7 A7 B7 I7 8 A8 B8 I8 9 A9 B9 I9
    10 A10 B10 I10 11 A11 B11 I11 12 A12 B12 I12 13 A13 B13 I13 14 A14 B14 I14 15 A15 B15 I15
);
