//! The start of a file, which can be read alone.

use std::path::Path;
use std::sync::Arc;

use twox_hash::XxHash3_64;

use super::Loader;
use super::names::decode_content;
use crate::content::StoredContent;
use crate::context::Version;
use crate::engine::Load;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::storage::{Open, Storage, StorageFile};
use crate::wire::{Input, put_sized, put_varint};

/// As PNG's does, it shows a transfer that rewrote line ends or dropped the eighth bit.
const SIGNATURE: [u8; 8] = *b"\x89SAV\r\n\x1a\n";

/// The format versions. A save has the second only if it shares columns, or holds a strong cycle.
pub(super) const FIRST_FORMAT: u8 = 1;
pub(super) const SECOND_FORMAT: u8 = 2;

// A reader skips an unknown section with an even tag, and refuses one with an odd tag.
pub(crate) const GAME: u64 = 2;
pub(crate) const CONTENT: u64 = 3;
pub(crate) const METADATA: u64 = 4;

/// The signature, the format version, the longest length, and the checksum.
const MOST_FRAMING: usize = SIGNATURE.len() + 1 + 10 + 8;

/// What a save says about itself. Reading it costs the same whatever the save's size.
///
/// ```
/// use savegame::{Loader, Saver};
///
/// let mut saver = Saver::new().game("hollow", (1, 4, 0));
/// saver.set_metadata(&("Sunken Keep", 3_600u32))?;
/// let bytes = saver.to_bytes(&vec![0u8; 1000])?;
///
/// let header = Loader::new().header_from_bytes(&bytes)?;
/// assert_eq!(header.game(), Some("hollow"));
/// assert_eq!(header.metadata::<(String, u32)>()?, Some(("Sunken Keep".into(), 3_600)));
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub(crate) game: Option<(String, Version)>,
    /// A save of a `StoredContent`.
    pub(crate) content: Option<Arc<[u8]>>,
    pub(crate) metadata: Option<Vec<u8>>,
    /// The sections that this layer does not know, as they are stored.
    others: Vec<u8>,
    /// Its size in the file that it was read from.
    pub(crate) size: u64,
    limits: Limits,
}

impl Header {
    /// The name of the game that wrote the save, if it recorded one.
    pub fn game(&self) -> Option<&str> {
        self.game.as_ref().map(|(name, _)| &**name)
    }

    /// That game's version.
    pub fn game_version(&self) -> Option<Version> {
        self.game.as_ref().map(|&(_, version)| version)
    }

    /// The mods that the save was made with, in load order.
    ///
    /// # Errors
    ///
    /// [`Damaged`](crate::ErrorKind::Damaged) or [`LimitExceeded`](crate::ErrorKind::LimitExceeded) if the stored list
    /// cannot be read.
    pub fn mods(&self) -> Result<Vec<(String, Version)>> {
        let mods = self.stored_content()?.map(|stored| stored.mods).unwrap_or_default();
        Ok(mods.into_iter().map(|(name, version)| (name, version.into())).collect())
    }

    pub(crate) fn stored_content(&self) -> Result<Option<StoredContent>> {
        self.content.as_ref().map(|section| decode_content(section, self.limits)).transpose()
    }

    /// Loads what was given to [`Saver::set_metadata`](crate::Saver::set_metadata), through its history.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](crate::from_bytes). [`Mismatch`](crate::ErrorKind::Mismatch) means that the metadata is
    /// not an `M`.
    pub fn metadata<M: Load>(&self) -> Result<Option<M>> {
        let load = |bytes: &Vec<u8>| Loader::new().limits(self.limits).from_bytes(bytes).map(|(metadata, _)| metadata);
        self.metadata.as_ref().map(load).transpose().map_err(|error| error.while_doing("in the metadata"))
    }

    /// A section that this layer does not know, such as a slot's label.
    pub(crate) fn other_section(&self, tag: u64) -> Option<&[u8]> {
        sections(Input(&self.others)).filter(|&(found, _)| found == tag).last().map(|(_, section)| section)
    }

    /// Overwrites `out` with the start of a file, and returns its checksum.
    pub(super) fn encode(&self, format: u8, limits: &Limits, scratch: &mut Vec<u8>, out: &mut Vec<u8>) -> Result<u64> {
        scratch.clear();
        if let Some((name, version)) = &self.game {
            out.clear();
            put_sized(out, name.as_bytes());
            [version.major, version.minor, version.patch].into_iter().for_each(|part| put_varint(out, part.into()));
            put_section(scratch, GAME, out);
        }
        if let Some(content) = &self.content {
            put_section(scratch, CONTENT, content);
        }
        if let Some(metadata) = &self.metadata {
            put_section(scratch, METADATA, metadata);
        }
        enclose(format, scratch, limits, out)
    }

    /// Reads no more of the file than its header.
    pub(super) fn read(storage: &dyn Storage, path: &Path, limits: &Limits) -> Result<Self> {
        let failed = |error| Error::io("read the save", error);
        let file = storage.open(path, Open::Read).map_err(failed)?;
        Self::read_from(&*file, file.size().map_err(failed)?, limits)
    }

    /// Fills `start` from where a section starts, and skips all others. No checksum is checked.
    pub(crate) fn peek_section(file: &dyn StorageFile, wanted: u64, start: &mut [u8]) -> Option<()> {
        let mut preamble_bytes = [0; MOST_FRAMING - 8];
        file.read_at(0, &mut preamble_bytes).ok()?;
        let mut input = Input(&preamble_bytes);
        let (_, len) = preamble(&mut input).ok()?;
        let mut offset = (preamble_bytes.len() - input.0.len()) as u64;
        let end = offset.checked_add(len)?;
        // Tags rise, which bounds how many sections come before it.
        for _ in 0..=wanted {
            let mut tag_and_len = [0; 8];
            (offset < end).then(|| file.read_at(offset, &mut tag_and_len))?.ok()?;
            let mut input = Input(&tag_and_len);
            let (tag, len) = (input.varint().ok()?, input.varint().ok()?);
            offset += (tag_and_len.len() - input.0.len()) as u64;
            if tag == wanted {
                return file.read_at(offset, start).ok();
            }
            offset += len;
        }
        None
    }

    /// Does [`read`](Self::read) on an open file of this size.
    pub(crate) fn read_from(file: &dyn StorageFile, size: u64, limits: &Limits) -> Result<Self> {
        let failed = |error| Error::io("read the save", error);
        let mut bytes = vec![0; size.min(MOST_FRAMING as u64) as usize];
        file.read_at(0, &mut bytes).map_err(failed)?;
        let (_, len) = preamble(&mut Input(&bytes))?;
        if len <= size {
            limits.check_header(len)?;
            bytes.resize(size.min(len + MOST_FRAMING as u64) as usize, 0);
            file.read_at(0, &mut bytes).map_err(failed)?;
        }
        Ok(HeaderView::parse(&mut Input(&bytes), limits)?.to_header(limits))
    }
}

/// Overwrites `out` with a header of these sections, and returns its checksum.
pub(crate) fn enclose(format: u8, sections: &[u8], limits: &Limits, out: &mut Vec<u8>) -> Result<u64> {
    limits.check_header(sections.len() as u64)?;
    out.clear();
    out.extend(SIGNATURE);
    out.push(format);
    put_sized(out, sections);
    let checksum = XxHash3_64::oneshot(out);
    out.extend(checksum.to_le_bytes());
    Ok(checksum)
}

/// Changes the format version of a whole header, and returns its new checksum.
pub(super) fn set_format(header: &mut [u8], format: u8) -> u64 {
    let (content, stored) = header.split_last_chunk_mut().expect("a header ends in its checksum");
    content[SIGNATURE.len()] = format;
    *stored = XxHash3_64::oneshot(content).to_le_bytes();
    u64::from_le_bytes(*stored)
}

/// A header that borrows from the file, so that loading need not allocate.
pub(crate) struct HeaderView<'a> {
    pub(crate) format: u8,
    pub(super) game: Option<(&'a str, Version)>,
    pub(super) content: Option<&'a [u8]>,
    metadata: Option<&'a [u8]>,
    sections: Input<'a>,
    pub(crate) size: usize,
    pub(crate) checksum: u64,
}

impl<'a> HeaderView<'a> {
    /// The layout up to the checksum is the same in every format version, so that a damaged
    /// version number is not mistaken for a newer one.
    pub(crate) fn parse(input: &mut Input<'a>, limits: &Limits) -> Result<Self> {
        let file = input.0;
        let (format, len) = preamble(input)?;
        let mut sections = Input(input.take(len.try_into().unwrap_or(usize::MAX))?);
        limits.check_header(len)?;
        let checksum = XxHash3_64::oneshot(&file[..file.len() - input.0.len()]);
        if input.array()? != checksum.to_le_bytes() {
            return Err(Error::damaged("the header's checksum is wrong"));
        }
        match format {
            FIRST_FORMAT | SECOND_FORMAT => {}
            0 => return Err(Error::damaged("there is no format version 0")),
            _ => return Err(too_new(format_args!("format version {format}"))),
        }
        let size = file.len() - input.0.len();
        let mut header = Self { format, game: None, content: None, metadata: None, size, sections, checksum };
        while !sections.is_empty() {
            let (tag, mut section) = (sections.varint()?, Input(sections.sized()?));
            match tag {
                GAME => {
                    header.game =
                        Some((section.text()?, (section.number()?, section.number()?, section.number()?).into()))
                }
                CONTENT => header.content = Some(section.0),
                METADATA => header.metadata = Some(section.0),
                _ if tag % 2 == 0 => {}
                _ => return Err(too_new(format_args!("header section {tag}"))),
            }
        }
        Ok(header)
    }

    /// Every section, known or not, with its tag.
    pub(crate) fn sections(&self) -> impl Iterator<Item = (u64, &'a [u8])> + use<'a> {
        sections(self.sections)
    }

    pub(crate) fn to_header(&self, limits: &Limits) -> Header {
        let mut others = Vec::new();
        for (tag, section) in self.sections().filter(|(tag, _)| ![GAME, CONTENT, METADATA].contains(tag)) {
            put_section(&mut others, tag, section);
        }
        Header {
            game: self.game.map(|(name, version)| (name.to_owned(), version)),
            content: self.content.map(Arc::from),
            metadata: self.metadata.map(<[u8]>::to_vec),
            others,
            size: self.size as u64,
            limits: *limits,
        }
    }
}

/// `input` has been parsed before.
fn sections(mut input: Input<'_>) -> impl Iterator<Item = (u64, &[u8])> {
    std::iter::from_fn(move || (!input.is_empty()).then(|| input.varint().ok().zip(input.sized().ok()))?)
}

pub(crate) fn put_section(out: &mut Vec<u8>, tag: u64, section: &[u8]) {
    put_varint(out, tag);
    put_sized(out, section);
}

pub(super) fn too_new(what: std::fmt::Arguments<'_>) -> Error {
    Error::new(ErrorKind::TooNew, format_args!("the save has {what}, which this build does not know; update the game"))
}

/// Returns the format version and the length of the sections.
fn preamble(input: &mut Input<'_>) -> Result<(u8, u64)> {
    check_signature(input.0)?;
    input.take(SIGNATURE.len())?;
    Ok((input.byte()?, input.varint()?))
}

/// Tells a save with a damaged start from another kind of file, which alone goes to a legacy parser.
pub(super) fn check_signature(file: &[u8]) -> Result<()> {
    let start = &file[..file.len().min(SIGNATURE.len())];
    let differences = start.iter().zip(SIGNATURE).filter(|&(&found, right)| found != right).count();
    let intact = start.iter().zip(SIGNATURE).take_while(|&(&found, right)| found == right).count();
    let after_name = [&b"\x89SAV"[..], "\u{fffd}SAV".as_bytes(), "\u{89}SAV".as_bytes()]
        .into_iter()
        .find_map(|name| file.strip_prefix(name));
    let rewritten: [&[u8]; 5] = [b"\n\x1a\n", b"\r\n\x1a\r\n", b"\r\r\n\x1a\r\n", b"\r\x1a\r", b"\r\r\x1a\r"];
    let problem = match after_name {
        _ if start == SIGNATURE => return Ok(()),
        _ if file.is_empty() => "the file is empty",
        _ if differences == 0 => "it is cut short",
        Some(rest) if rewritten.iter().any(|ends| rest.starts_with(ends)) => {
            "its line ends were rewritten by a text-mode transfer; copy saves as binary, and mark them `binary` in .gitattributes"
        }
        Some(_) if file[0] != SIGNATURE[0] => "it was re-encoded as text; copy saves as binary",
        _ if start.len() == SIGNATURE.len() && differences <= 2 || after_name.is_some() => "its signature is wrong",
        _ if file.iter().all(|&byte| byte == 0) => "the file holds only zeros",
        _ if file.len() > SIGNATURE.len() && file[intact..].iter().all(|&byte| byte == 0) => {
            "all but its start is zeros"
        }
        _ => {
            let message = "this is not a save; for a game's earlier format, give the `Loader` a `legacy` parser";
            return Err(Error::new(ErrorKind::NotASave, message));
        }
    };
    Err(Error::damaged(problem))
}
