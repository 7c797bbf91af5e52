//! A file's columns, read and written with nothing but its stored schema.

use std::sync::Arc;

use super::decode::{BlockDecoder, Blocks, Checked};
use super::header::Header;
use crate::content::StoredContent;
use crate::context::{SaveContext, UserValues};
use crate::engine::{BlockSink, Columns, Writer};
use crate::error::Result;
use crate::limits::{Budget, Limits};
use crate::schema::{Layout, PlaceId, SavePlan, Schema};
use crate::wire::Input;

/// All that gives a save's rows their meaning.
pub(crate) struct Outline {
    /// It has no handles, as no typed code writes through it.
    pub(crate) plan: Arc<SavePlan>,
    pub(crate) content: Option<StoredContent>,
    limits: Limits,
}

impl Outline {
    pub(crate) fn new(schema: Schema, content: Option<StoredContent>, limits: Limits) -> Result<Self> {
        let (schema_bytes, layout) = (schema.encode(), Layout::new(schema, &limits)?);
        let plan = SavePlan {
            has_shared_shapes: layout.schema.has_shared_shapes(),
            has_objects_that_own_others: layout.has_objects_that_own_others(),
            layout,
            schema_bytes,
            compressed_schema: Default::default(),
            table: Default::default(),
            root: crate::schema::ABSENT,
            tables: Vec::new(),
        };
        Ok(Self { plan: Arc::new(plan), content, limits })
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.plan.layout
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    pub(crate) fn id_name(&self, place: PlaceId, id: u32) -> Option<&str> {
        self.content.as_ref()?.kinds.get(&*self.layout().shape(place).name)?.name(id as usize)
    }

    pub(crate) fn gather(
        &self,
        sink: &mut dyn BlockSink,
        write: impl FnOnce(&mut Writer<'_>) -> Result<()>,
    ) -> Result<()> {
        let (mut columns, mut user) = (Columns::default(), UserValues::default());
        let mut writer = Writer::new(
            &self.plan,
            &mut columns,
            self.limits,
            &[],
            sink,
            SaveContext { user: &mut user, loans: Default::default() },
        );
        write(&mut writer)?;
        writer.finish()
    }
}

/// A file whose every checksum is right, and whose schema and claimed sizes are within the limits.
pub(crate) struct Untyped {
    pub(crate) header: Header,
    pub(crate) outline: Arc<Outline>,
    pub(crate) bytes: Vec<u8>,
    /// Where the first block's frame starts.
    first_block: usize,
    raw_total: u64,
    /// What is left once the blocks are paid for.
    pub(crate) budget: Budget,
}

impl Untyped {
    pub(crate) fn open(bytes: Vec<u8>, limits: Limits) -> Result<Self> {
        let file = Checked::open(&bytes, limits, |_| Ok(()))?;
        let header = file.header.to_header(&limits);
        let outline = Arc::new(Outline::new(file.decode_schema()?, header.stored_content()?, limits)?);
        let Checked { blocks, raw_total, budget, .. } = file;
        Ok(Self { header, outline, first_block: bytes.len() - blocks.0.len(), raw_total, budget, bytes })
    }

    pub(crate) fn blocks(&self) -> Blocks<'_> {
        let frames = Input(&self.bytes[self.first_block..]);
        Blocks::new(frames, &self.outline.layout().columns, self.raw_total, BlockDecoder::default())
    }
}
