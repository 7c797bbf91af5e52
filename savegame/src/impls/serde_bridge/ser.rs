//! From a value to its tree.

use std::mem::replace;

use serde::ser::{self, Error as _, Serialize, Serializer};

use super::failure::{Failure, Outcome};
use super::hand_over::{self, ELEMENT, Element};
use super::receiver::{Elements, Receiver, unsteady};
use super::shape::{NodeCost, PLACEHOLDER, tag};
use super::source::{Source, is_shared_pointer};
use super::tables::{Entry, Sorted};
use super::tree::Tree;
use crate::limits::Budget;

pub(super) struct Builder<'r> {
    pub(super) tree: Tree,
    budget: Budget,
    /// Whether hash tables are left unsorted.
    keeps_order: bool,
    pub(super) checks_keys: bool,
    pub(super) elements: Elements<'r>,
    /// Where the first shared pointer is, since the innermost entry of a table began.
    first_pointer: usize,
}

impl<'r> Builder<'r> {
    pub(super) fn new(budget: Budget, keeps_order: bool, elements: Elements<'r>) -> Self {
        Self { tree: Tree::spare(), budget, keeps_order, checks_keys: true, elements, first_pointer: usize::MAX }
    }

    /// Each node is one level of depth, as it is when the tree is loaded.
    #[inline]
    pub(super) fn node<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        self.budget.enter()?;
        let built = self.content(value);
        self.budget.leave();
        built
    }

    /// The same for a container under `SerdeAround`.
    pub(super) fn container<T: Serialize>(&mut self, container: &T) -> Outcome<()> {
        hand_over::in_container(|| self.node(container))
    }

    #[inline]
    fn content<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        if is_shared_pointer::<T>() {
            self.first_pointer = self.first_pointer.min(self.tree.end());
        }
        value.serialize(self)
    }

    #[inline]
    fn child<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        self.budget.spend_on::<NodeCost>(1)?;
        self.node(value)
    }

    fn key<T: Serialize + ?Sized>(&mut self, index: usize, key: &T) -> Outcome<()> {
        self.child(key).map_err(|failure| failure.in_field("key").in_element(index))
    }

    /// Builds a sequence or a map of a collection's items.
    #[inline]
    fn collect<I: IntoIterator>(
        &mut self,
        tag: u8,
        items: I,
        build: impl Fn(&mut Builder<'_>, usize, &I::Item) -> Outcome<()>,
    ) -> Outcome<()> {
        let (source, list, mut len) = (Source::of::<I>(), self.tree.open(tag), 0);
        let sorts = source.is_unordered && !self.keeps_order;
        let checks = (source.is_map || source.is_set) && self.checks_keys;
        if !sorts && !checks {
            for item in items {
                build(self, len, &item)?;
                len += 1;
            }
            self.tree.close(list, len);
            return Ok(());
        }
        let (table, budget) = (Table { tag, source, sorts, checks }, self.budget.clone());
        let (mut entries, mut kept) = (Vec::new(), Vec::new());
        for (index, item) in items.into_iter().enumerate() {
            entries.push(self.entry(table, index, &|builder| build(builder, index, &item))?);
            if let Elements::Given(_) = self.elements {
                kept.push(item);
            }
        }
        self.tree.close(list, entries.len());
        self.finish_table(table, &entries, &budget, &|builder, index| build(builder, index, &kept[index]))
    }

    /// The elements of an entry that is yet to be sorted are only counted.
    fn entry(&mut self, table: Table, index: usize, build: &dyn Fn(&mut Builder<'_>) -> Outcome<()>) -> Outcome<Entry> {
        let (start, outer_pointer) = (self.tree.end(), replace(&mut self.first_pointer, usize::MAX));
        let is_held_back = table.sorts && !matches!(self.elements, Elements::Refused);
        let receiver = is_held_back.then(|| replace(&mut self.elements, Elements::Counted(0)));
        let built = build(self);
        let elements = receiver.map_or(0, |receiver| replace(&mut self.elements, receiver).count());
        let first_pointer = self.first_pointer;
        self.first_pointer = first_pointer.min(outer_pointer);
        built?;
        let (nodes, first) = (start..self.tree.end(), self.tree.node(start));
        let key = match (table.tag, table.source) {
            (_, Source { is_set: true, .. }) => nodes.clone(),
            // A map that is written as a list of pairs.
            (tag::SEQ, Source { is_map: true, .. }) => first.following().at..first.following().sibling().at,
            _ => start..first.sibling().at,
        };
        Ok(Entry { index, nodes, has_pointer_in_key: first_pointer < key.end, key, elements })
    }

    /// Checks and sorts the entries. A receiver gets the elements of each by its being built again, within `budget`.
    fn finish_table(
        &mut self,
        table: Table,
        entries: &[Entry],
        budget: &Budget,
        build: &dyn Fn(&mut Builder<'_>, usize) -> Outcome<()>,
    ) -> Outcome<()> {
        let Some(first) = entries.first() else { return Ok(()) };
        let (tree, keeps_order) = (&self.tree, self.keeps_order);
        let again = |index: usize, receiver: &mut dyn Receiver| {
            let mut builder = Builder::new(budget.clone(), keeps_order, Elements::Given(receiver));
            build(&mut builder, index)?;
            let is_same = tree.has_at(entries[index].nodes.clone(), &builder.tree);
            builder.tree.recycle();
            if is_same { Ok(()) } else { Err(unsteady()) }
        };
        let mut receiving = match &mut self.elements {
            Elements::Given(receiver) => Some((&mut **receiver, &again as _)),
            _ => None,
        };
        let sorted = Sorted::by_key(tree, entries);
        if table.checks {
            sorted.check_distinct(tree, table.source, &mut receiving)?;
        }
        if table.sorts {
            let order = sorted.order(tree, receiving)?;
            if let Elements::Counted(count) = &mut self.elements {
                *count += entries.iter().map(|entry| entry.elements).sum::<usize>();
            }
            self.tree.reorder(first.nodes.start, order.iter().map(|entry| entry.nodes.clone()));
        }
        Ok(())
    }

    /// Passes on the element that `offering` offers, and leaves a placeholder for it.
    fn element<T: Serialize + ?Sized>(&mut self, offering: &T) -> Outcome<()> {
        let (start, mut elements, mut taken) = (self.tree.end(), replace(&mut self.elements, Elements::Refused), None);
        let mut take = |element: Element<'_>| taken = Some(elements.take(element));
        let offered = hand_over::taking(&mut take, || offering.serialize(&mut *self));
        self.elements = elements;
        offered?;
        taken.ok_or_else(buffered_element)??;
        self.tree.nodes.truncate(start);
        self.tree.push_name(tag::UNIT_VARIANT, PLACEHOLDER);
        Ok(())
    }

    #[inline]
    fn parts(&mut self, tag: u8) -> Parts<'_, 'r> {
        Parts { list: self.tree.open(tag), builder: self, len: 0, variant: None, key: None }
    }

    #[inline]
    fn variant_parts(&mut self, variant: &'static str, tag: u8) -> Outcome<Parts<'_, 'r>> {
        self.budget.enter()?;
        self.tree.push_name(tag::VARIANT, variant);
        Ok(Parts { variant: Some(variant), ..self.parts(tag) })
    }
}

/// A collection whose entries are sorted or checked once they are built.
#[derive(Clone, Copy)]
struct Table {
    tag: u8,
    source: Source,
    sorts: bool,
    checks: bool,
}

#[cold]
fn buffered_element() -> Failure {
    Failure::custom(
        "serde has copied a `serde_element` into its own buffer, as it does for a tuple or struct variant of a \
         flattened enum; remove `flatten`",
    )
}

macro_rules! numbers {
    ($($method:ident($type:ty) => $tag:ident;)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Outcome<()> {
            self.tree.push(tag::$tag, value.to_le_bytes());
            Ok(())
        }
    )*};
}

// `is_human_readable` stays true: serde's buffer for `flatten` and `untagged` always claims to be,
// and a type that looks must get the same answer in both directions.
impl<'b, 'r> Serializer for &'b mut Builder<'r> {
    type Ok = ();
    type Error = Failure;
    type SerializeSeq = Parts<'b, 'r>;
    type SerializeTuple = Parts<'b, 'r>;
    type SerializeTupleStruct = Parts<'b, 'r>;
    type SerializeTupleVariant = Parts<'b, 'r>;
    type SerializeMap = Parts<'b, 'r>;
    type SerializeStruct = Parts<'b, 'r>;
    type SerializeStructVariant = Parts<'b, 'r>;

    numbers! {
        serialize_u8(u8) => U8;
        serialize_u16(u16) => U16;
        serialize_u32(u32) => U32;
        serialize_u64(u64) => U64;
        serialize_u128(u128) => U128;
        serialize_i8(i8) => I8;
        serialize_i16(i16) => I16;
        serialize_i32(i32) => I32;
        serialize_i64(i64) => I64;
        serialize_i128(i128) => I128;
        serialize_f32(f32) => F32;
        serialize_f64(f64) => F64;
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Outcome<()> {
        self.tree.push(tag::BOOL, [value.into()]);
        Ok(())
    }

    #[inline]
    fn serialize_char(self, value: char) -> Outcome<()> {
        self.tree.push(tag::CHAR, u32::from(value).to_le_bytes());
        Ok(())
    }

    fn serialize_str(self, text: &str) -> Outcome<()> {
        self.budget.spend_on::<u8>(text.len())?;
        self.tree.push_text(tag::TEXT, text);
        Ok(())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome<()> {
        self.budget.spend_on::<u8>(bytes.len())?;
        let (index, ()) = self.tree.add_bytes(|all| all.extend_from_slice(bytes));
        self.tree.push(tag::BYTES, index);
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Outcome<()> {
        self.tree.push(tag::NONE, []);
        Ok(())
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome<()> {
        self.tree.push(tag::SOME, []);
        self.child(value)
    }

    #[inline]
    fn serialize_unit(self) -> Outcome<()> {
        self.tree.push(tag::UNIT, []);
        Ok(())
    }

    #[inline]
    fn serialize_unit_struct(self, _name: &'static str) -> Outcome<()> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _name: &'static str, _index: u32, variant: &'static str) -> Outcome<()> {
        self.tree.push_name(tag::UNIT_VARIANT, variant);
        Ok(())
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Outcome<()> {
        if name == ELEMENT { self.element(value) } else { self.content(value) }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        value: &T,
    ) -> Outcome<()> {
        self.tree.push_name(tag::VARIANT, variant);
        self.child(value).map_err(|failure| failure.in_field(variant))
    }

    #[inline]
    fn serialize_seq(self, _len: Option<usize>) -> Outcome<Parts<'b, 'r>> {
        Ok(self.parts(tag::SEQ))
    }

    #[inline]
    fn serialize_tuple(self, _len: usize) -> Outcome<Parts<'b, 'r>> {
        Ok(self.parts(tag::SEQ))
    }

    #[inline]
    fn serialize_tuple_struct(self, _name: &'static str, _len: usize) -> Outcome<Parts<'b, 'r>> {
        Ok(self.parts(tag::SEQ))
    }

    #[inline]
    fn serialize_tuple_variant(self, _: &'static str, _: u32, name: &'static str, _: usize) -> Outcome<Parts<'b, 'r>> {
        self.variant_parts(name, tag::SEQ)
    }

    #[inline]
    fn serialize_map(self, _len: Option<usize>) -> Outcome<Parts<'b, 'r>> {
        Ok(self.parts(tag::MAP))
    }

    #[inline]
    fn serialize_struct(self, _name: &'static str, _len: usize) -> Outcome<Parts<'b, 'r>> {
        Ok(self.parts(tag::STRUCT))
    }

    #[inline]
    fn serialize_struct_variant(self, _: &'static str, _: u32, name: &'static str, _: usize) -> Outcome<Parts<'b, 'r>> {
        self.variant_parts(name, tag::STRUCT)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, elements: I) -> Outcome<()> {
        self.collect(tag::SEQ, elements, |builder, index, element| {
            builder.child(element).map_err(|failure| failure.in_element(index))
        })
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> Outcome<()> {
        self.collect(tag::MAP, entries, |builder, index, (key, value)| {
            let start = builder.tree.end();
            builder.key(index, key)?;
            builder.child(value).map_err(|failure| failure.in_entry(index, builder.tree.node(start)))
        })
    }
}

/// The children of a node that is being built. The length that a `Serialize` announces is only a claim, so they are counted.
pub(super) struct Parts<'b, 'r> {
    builder: &'b mut Builder<'r>,
    list: usize,
    len: usize,
    /// The variant whose fields these are.
    variant: Option<&'static str>,
    /// Where a map's key is that awaits its value.
    key: Option<usize>,
}

/// Takes back the part from `start` on, since a `Serialize` may ignore the failure and go on.
#[cold]
fn abandon(tree: &mut Tree, start: usize, variant: Option<&str>, failure: Failure) -> Failure {
    tree.nodes.truncate(start);
    variant.into_iter().fold(failure, Failure::in_field)
}

impl Parts<'_, '_> {
    /// Builds the last node of the part that begins at `start`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push<T: Serialize + ?Sized>(
        &mut self,
        start: usize,
        value: &T,
        locate: impl FnOnce(Failure, &Tree) -> Failure,
    ) -> Outcome<()> {
        if let Err(failure) = self.builder.child(value) {
            let failure = locate(failure, &self.builder.tree);
            return Err(abandon(&mut self.builder.tree, start, self.variant, failure));
        }
        self.len += 1;
        Ok(())
    }

    #[inline]
    fn finish(self) -> Outcome<()> {
        self.builder.tree.close(self.list, self.len);
        if self.variant.is_some() {
            self.builder.budget.leave();
        }
        Ok(())
    }
}

macro_rules! sequences {
    ($($Trait:ident::$method:ident),*) => {$(
        impl ser::$Trait for Parts<'_, '_> {
            type Ok = ();
            type Error = Failure;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, element: &T) -> Outcome<()> {
                let index = self.len;
                self.push(self.builder.tree.end(), element, |failure, _| failure.in_element(index))
            }

            #[inline]
            fn end(self) -> Outcome<()> {
                self.finish()
            }
        }
    )*};
}

sequences!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! records {
    ($($Trait:ident),*) => {$(
        impl ser::$Trait for Parts<'_, '_> {
            type Ok = ();
            type Error = Failure;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Outcome<()> {
                let start = self.builder.tree.end();
                self.builder.tree.push_name(tag::TEXT, name);
                self.push(start, value, |failure, _| failure.in_field(name))
            }

            #[inline]
            fn end(self) -> Outcome<()> {
                self.finish()
            }
        }
    )*};
}

records!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Parts<'_, '_> {
    type Ok = ();
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome<()> {
        let start = self.builder.tree.end();
        self.builder.key(self.len, key).map_err(|failure| abandon(&mut self.builder.tree, start, None, failure))?;
        let earlier = *self.key.get_or_insert(start);
        if earlier < start {
            self.builder.tree.nodes.drain(earlier..start);
            return Err(unpaired());
        }
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        let (key, index) = (self.key.take().ok_or_else(unpaired)?, self.len);
        self.push(key, value, |failure, tree| failure.in_entry(index, tree.node(key)))
    }

    fn end(self) -> Outcome<()> {
        match self.key {
            Some(_) => Err(unpaired()),
            None => self.finish(),
        }
    }
}

fn unpaired() -> Failure {
    Failure::custom("this type's `Serialize` does not give one value after each key")
}
