//! Checking a whole save and changing its header, without its types.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Header;
use super::decode::Checked;
use super::frame::{FrameDecoder, rechain};
use super::header::{HeaderView, METADATA, SLOT, enclose};
use crate::error::Result;
use crate::limits::{Budget, Limits};
use crate::schema::Schema;
use crate::wire::{Input, put_sized, put_varint};

/// A save whose every checksum is right.
pub(crate) struct Sealed {
    pub(crate) header: Header,
    bytes: Vec<u8>,
    body_size: usize,
    limits: Limits,
    /// The highest version among the types of each name.
    versions: BTreeMap<Cow<'static, str>, u32>,
}

impl Sealed {
    pub(crate) fn check(bytes: Vec<u8>, limits: Limits) -> Result<Self> {
        let mut input = Input(&bytes);
        let header = HeaderView::parse(&mut input, &limits)?;
        let file = Checked::new(&header, input, &mut Budget::new(limits))?;
        let schema = Schema::decode(FrameDecoder::default().open(&file.schema)?, &limits)?;
        let mut versions = BTreeMap::new();
        for shape in schema.composites.into_iter().filter(|shape| shape.kind.is_derived()) {
            let highest = versions.entry(shape.name).or_default();
            *highest = shape.version.max(*highest);
        }
        Ok(Self { header: header.to_header(&limits), body_size: input.0.len(), limits, versions, bytes })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The size of all that follows the header.
    pub(crate) fn body_size(&self) -> u64 {
        self.body_size as u64
    }

    /// Whether a type is at a later version here than the type of that name is in `other`.
    pub(crate) fn has_later_types_than(&self, other: &Self) -> bool {
        self.versions.iter().any(|(name, version)| other.versions.get(name).is_some_and(|theirs| version > theirs))
    }

    /// Replaces the slot label, and the metadata if there is any. Other sections stay, known or not.
    pub(crate) fn relabel(&mut self, label: &[u8], metadata: Option<&[u8]>) -> Result<()> {
        self.replace_sections([(SLOT, label)].into_iter().chain(metadata.map(|metadata| (METADATA, metadata))))
    }

    pub(crate) fn replace_sections<'a>(&mut self, new: impl Iterator<Item = (u64, &'a [u8])>) -> Result<()> {
        let mut stored = HeaderView::parse(&mut Input(&self.bytes), &self.limits)?.sections;
        let mut sections = BTreeMap::new();
        while !stored.is_empty() {
            sections.insert(stored.varint()?, stored.sized()?);
        }
        for (tag, section) in new {
            sections.insert(tag, section);
        }

        let (mut content, mut start) = (Vec::new(), Vec::new());
        for (tag, section) in sections {
            put_varint(&mut content, tag);
            put_sized(&mut content, section);
        }
        let checksum = enclose(&content, &self.limits, &mut start)?;
        let old_start = self.bytes.len() - self.body_size;
        rechain(&mut self.bytes[old_start..], checksum)?;
        self.bytes.splice(..old_start, start);
        Ok(())
    }
}
