//! From the columns to a tree. It charges and checks what a derived `Load` of the enum would.

use super::shape::{FieldCost, NodeCost, tag};
use super::tree::Tree;
use super::write::in_variant;
use crate::column::Span;
use crate::engine::{Load, OnStack, Reader};
use crate::error::{Error, Result};
use crate::schema::entries::{EnumEntry, MapEntry, SequenceEntry, VariantEntry};
use crate::schema::{ABSENT, Handle};

pub(super) fn read(reader: &mut Reader<'_>, at: Handle) -> Result<Tree> {
    let mut tree = Tree::spare();
    node(&mut tree, reader, at, &reader.entry(at))?;
    tree.finish();
    Ok(tree)
}

/// A file can number its variants as it likes, and give each depth an enum of its own.
#[cfg_attr(not(debug_assertions), inline(always))]
fn node(tree: &mut Tree, reader: &mut Reader<'_>, at: Handle, stored: &EnumEntry) -> Result<()> {
    if reader.budget.depth == 0 {
        return Err(reader.budget.limits.too_deep());
    }
    let &EnumEntry { tags, count, place, .. } = stored;
    let stored_tag = if count <= 256 { reader.take::<1>(tags)?[0].into() } else { reader.take_u32(tags)? };
    let (tag, record) = match (stored_tag < count).then(|| reader.entry(at.variant(stored_tag))) {
        Some(VariantEntry { number, record }) if record != ABSENT => (number as u8, record),
        _ => return Err(reader.plan.layout.unknown_variant(place, stored_tag as usize, "Serde", 1)),
    };
    let locate = |error| in_variant(error, tag, "0");
    let column = |reader: &Reader<'_>| reader.entries.handle(record.field(0)).column();
    match tag {
        tag::UNIT | tag::NONE => tree.push(tag, []),
        tag::BOOL => tree.push(tag, [reader.take_flag(column(reader)).map_err(locate)?.into()]),
        tag::U8 | tag::I8 => tree.push::<1>(tag, reader.take(column(reader)).map_err(locate)?),
        tag::U16 | tag::I16 => tree.push::<2>(tag, reader.take(column(reader)).map_err(locate)?),
        tag::U32 | tag::I32 | tag::F32 => tree.push::<4>(tag, reader.take(column(reader)).map_err(locate)?),
        tag::U64 | tag::I64 | tag::F64 => tree.push::<8>(tag, reader.take(column(reader)).map_err(locate)?),
        _ => {
            reader.budget.depth -= 1;
            reader.with_stack_for::<(), _>(move |reader| match tag {
                tag::SEQ => seq(tree, reader, record).map_err(|error| in_variant(error, tag::SEQ, "0")),
                tag::STRUCT => fields(tree, reader, record).map_err(|error| in_variant(error, tag::STRUCT, "0")),
                _ => other(tree, reader, tag, record),
            })?;
            reader.budget.leave();
        }
    }
    Ok(())
}

#[inline(never)]
fn seq(tree: &mut Tree, reader: &mut Reader<'_>, record: Handle) -> Result<()> {
    let SequenceEntry { lengths, element } = reader.entry(reader.entries.handle(record.field(0)));
    let (len, stored) = (reader.take_len::<NodeCost>(lengths)?, reader.entry(element));
    let list = tree.open(tag::SEQ);
    for index in 0..len {
        node(tree, reader, element, &stored).map_err(|error| error.in_element(index))?;
    }
    tree.close(list, len);
    Ok(())
}

#[inline(never)]
fn fields(tree: &mut Tree, reader: &mut Reader<'_>, record: Handle) -> Result<()> {
    let MapEntry { lengths, key, value } = reader.entry(reader.entries.handle(record.field(0)));
    let (len, stored) = (reader.take_len::<FieldCost>(lengths)?, reader.entry(value));
    let list = tree.open(tag::STRUCT);
    for index in 0..len {
        let locate = |error: Error| error.in_element(index);
        name(tree, reader, tag::TEXT, key).map_err(locate)?;
        node(tree, reader, value, &stored).map_err(locate)?;
    }
    tree.close(list, len);
    Ok(())
}

#[inline(never)]
fn other(tree: &mut Tree, reader: &mut Reader<'_>, tag: u8, record: Handle) -> Result<()> {
    let field = reader.entries.handle(record.field(0));
    let locate = |error| in_variant(error, tag, "0");
    match tag {
        tag::CHAR => tree.push(tag, u32::from(char::__load(reader, field).map_err(locate)?).to_le_bytes()),
        tag::TEXT => tree.push_text(tag, reader.take_text(field.column()).map_err(locate)?),
        tag::BYTES => bytes(tree, reader, field).map_err(locate)?,
        tag::MAP => entries(tree, reader, field).map_err(locate)?,
        tag::UNIT_VARIANT => name(tree, reader, tag, field).map_err(locate)?,
        tag::SOME => {
            tree.push(tag, []);
            boxed(tree, reader, field).map_err(locate)?;
        }
        tag::VARIANT => {
            name(tree, reader, tag, field).map_err(locate)?;
            boxed(tree, reader, reader.entries.handle(record.field(1))).map_err(|error| in_variant(error, tag, "1"))?;
        }
        _ => tree.push(tag, u128::__load(reader, field).map_err(locate)?.to_le_bytes()),
    }
    Ok(())
}

/// A chunk's dictionary gives equal names one address. The chunk can be replaced once its last row is taken.
#[cfg_attr(not(debug_assertions), inline(always))]
fn name(tree: &mut Tree, reader: &mut Reader<'_>, tag: u8, at: Handle) -> Result<()> {
    tree.push_name(tag, reader.take_text(at.column())?);
    if reader.ready::<{ Span::WIDTH }>(at.column()).is_empty() {
        tree.forget_names();
    }
    Ok(())
}

fn boxed(tree: &mut Tree, reader: &mut Reader<'_>, at: Handle) -> Result<()> {
    reader.budget.spend_on::<NodeCost>(1)?;
    node(tree, reader, at, &reader.entry(at))
}

fn bytes(tree: &mut Tree, reader: &mut Reader<'_>, at: Handle) -> Result<()> {
    let SequenceEntry { lengths, element } = reader.entry(at);
    let len = reader.take_len::<u8>(lengths)?;
    let (index, taken) = tree.add_bytes(|bytes| {
        bytes.reserve(reader.capacity(len));
        reader.take_rows::<1>(element.column(), len, |rows| bytes.extend_from_slice(rows.as_flattened()))
    });
    tree.push(tag::BYTES, index);
    taken
}

fn entries(tree: &mut Tree, reader: &mut Reader<'_>, at: Handle) -> Result<()> {
    let MapEntry { lengths, key, value } = reader.entry(at);
    let len = reader.take_len::<[NodeCost; 2]>(lengths)?;
    let (list, parts) = (tree.open(tag::MAP), [key, value].map(|at| (at, reader.entry(at))));
    for index in 0..len {
        for (at, stored) in &parts {
            node(tree, reader, *at, stored).map_err(|error| error.in_element(index))?;
        }
    }
    tree.close(list, len);
    Ok(())
}
