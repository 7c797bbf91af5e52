//! From a tree to the columns. It does what a derived `Save` of the enum would, so that blocks end in the same places.

use super::node::Node;
use super::shape::{FieldCost, NAMES, NodeCost, tag};
use super::tree::Tree;
use crate::engine::{OnStack, Writer};
use crate::error::{Error, Result};
use crate::schema::Handle;
use crate::schema::entries::{EnumEntry, MapEntry, SequenceEntry, VariantEntry};

/// Building the tree has checked its depth.
pub(super) fn write(tree: &Tree, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
    let place = Place { at, tags: writer.entry::<EnumEntry>(at).tags };
    place.node(tree.node(0), writer).map(drop)
}

/// The enum's handle, which is the same at every depth, and its column of tags.
#[derive(Clone, Copy)]
struct Place {
    at: Handle,
    tags: u32,
}

#[cold]
pub(super) fn in_variant(error: Error, tag: u8, field: &str) -> Error {
    error.in_field(field).in_field(NAMES[usize::from(tag)])
}

impl Place {
    /// The handle of a variant's first field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field(self, tag: u8, writer: &Writer<'_>) -> Handle {
        writer.entries.handle(writer.entry::<VariantEntry>(self.at.variant(tag.into())).record.field(0))
    }

    /// Writes a node and its children, and returns where the next one is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn node(self, node: Node<'_>, writer: &mut Writer<'_>) -> Result<usize> {
        let tag = node.tag();
        writer.put(self.tags, [tag]);
        match tag {
            tag::UNIT | tag::NONE => Ok(node.at + 1),
            tag::BOOL | tag::U8 | tag::I8 => Ok(self.number::<1>(tag, node, writer)),
            tag::U16 | tag::I16 => Ok(self.number::<2>(tag, node, writer)),
            tag::U32 | tag::I32 | tag::F32 | tag::CHAR => Ok(self.number::<4>(tag, node, writer)),
            tag::U64 | tag::I64 | tag::F64 => Ok(self.number::<8>(tag, node, writer)),
            tag::SEQ => writer.with_stack_for::<(), _>(move |writer| self.seq(node, writer)),
            tag::STRUCT => writer.with_stack_for::<(), _>(move |writer| self.fields(node, writer)),
            _ => writer.with_stack_for::<(), _>(move |writer| self.other(node, writer)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn number<const N: usize>(self, tag: u8, node: Node<'_>, writer: &mut Writer<'_>) -> usize {
        writer.put(self.field(tag, writer).column(), node.content::<N>());
        node.at + 1 + N
    }

    #[inline(never)]
    fn seq(self, node: Node<'_>, writer: &mut Writer<'_>) -> Result<usize> {
        let locate = |error| in_variant(error, tag::SEQ, "0");
        let SequenceEntry { lengths, .. } = writer.entry(self.field(tag::SEQ, writer));
        let (len, mut next) = (node.count(), node.past(tag::SEQ));
        writer.put_len::<NodeCost>(lengths, len).map_err(locate)?;
        for index in 0..len {
            next.at = self.node(next, writer).map_err(|error| locate(error.in_element(index)))?;
            writer.advance(1).map_err(locate)?;
        }
        Ok(next.at)
    }

    #[inline(never)]
    fn fields(self, node: Node<'_>, writer: &mut Writer<'_>) -> Result<usize> {
        let locate = |error| in_variant(error, tag::STRUCT, "0");
        let MapEntry { lengths, key: names, .. } = writer.entry(self.field(tag::STRUCT, writer));
        let (len, mut next) = (node.count(), node.past(tag::STRUCT));
        writer.put_len::<FieldCost>(lengths, len).map_err(locate)?;
        for index in 0..len {
            let in_field = |error: Error| locate(error.in_element(index));
            writer.put_text(names.column(), next.text()).map_err(in_field)?;
            next.at = self.node(next.past(tag::TEXT), writer).map_err(in_field)?;
            writer.advance(1).map_err(locate)?;
        }
        Ok(next.at)
    }

    #[inline(never)]
    fn other(self, node: Node<'_>, writer: &mut Writer<'_>) -> Result<usize> {
        let tag = node.tag();
        let (field, next) = (self.field(tag, writer), node.past(tag));
        let locate = |error| in_variant(error, tag, "0");
        match tag {
            tag::SOME => return self.boxed(next, writer).map_err(locate),
            tag::MAP => return self.entries(node, writer, field).map_err(locate),
            tag::VARIANT => {
                writer.put_text(field.column(), node.text()).map_err(locate)?;
                return self.boxed(next, writer).map_err(|error| in_variant(error, tag, "1"));
            }
            tag::TEXT | tag::UNIT_VARIANT => writer.put_text(field.column(), node.text()).map_err(locate)?,
            tag::BYTES => crate::Save::__save(node.bytes(), writer, field).map_err(locate)?,
            _ => crate::Save::__save(&u128::from_le_bytes(node.content()), writer, field)?,
        }
        Ok(next.at)
    }

    fn boxed(self, node: Node<'_>, writer: &mut Writer<'_>) -> Result<usize> {
        writer.budget.spend_on::<NodeCost>(1)?;
        self.node(node, writer)
    }

    fn entries(self, node: Node<'_>, writer: &mut Writer<'_>, at: Handle) -> Result<usize> {
        let (len, mut next) = (node.count(), node.past(tag::MAP));
        writer.put_len::<[NodeCost; 2]>(writer.entry::<MapEntry>(at).lengths, len)?;
        writer.each(0..len, |_, writer| (0..2).try_for_each(|_| self.node(next, writer).map(|at| next.at = at)))?;
        Ok(next.at)
    }
}
