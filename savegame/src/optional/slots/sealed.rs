//! Checking a whole save and changing its header, without its types.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::label::SLOT;
use crate::error::Result;
use crate::file::Header;
use crate::file::decode::Checked;
use crate::file::frame::rechain;
use crate::file::header::{HeaderView, METADATA, enclose, put_section};
use crate::limits::Limits;
use crate::wire::Input;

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
        let file = Checked::open(&bytes, limits, |_| Ok(()))?;
        let mut versions = BTreeMap::new();
        for shape in file.decode_schema()?.composites.into_iter().filter(|shape| shape.kind.is_derived()) {
            let highest = versions.entry(shape.name).or_default();
            *highest = shape.version.max(*highest);
        }
        let (header, body_size) = (file.header.to_header(&limits), bytes.len() - file.header.size);
        Ok(Self { header, body_size, limits, versions, bytes })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.bytes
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
        let stored = HeaderView::parse(&mut Input(&self.bytes), &self.limits)?;
        let mut sections: BTreeMap<_, _> = stored.sections().collect();
        new.for_each(|(tag, section)| _ = sections.insert(tag, section));
        let (mut content, mut start) = (Vec::new(), Vec::new());
        sections.into_iter().for_each(|(tag, section)| put_section(&mut content, tag, section));
        let checksum = enclose(stored.format, &content, &self.limits, &mut start)?;
        let old_start = self.bytes.len() - self.body_size;
        rechain(&mut self.bytes[old_start..], checksum)?;
        self.bytes.splice(..old_start, start);
        Ok(())
    }
}
