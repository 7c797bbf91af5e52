//! The ids in an unclaimed section, which keep their meaning whatever the game's policy is.

use std::collections::HashMap;

use super::{Carried, Translation};
use crate::context::LoadContext;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Budget;
use crate::schema::{Kind, Schema};

pub(crate) struct ForeignIds<'a> {
    translation: Option<&'a Translation>,
    has_names: bool,
    /// For each kind, today's number for each stored one that has been met.
    known: HashMap<String, HashMap<u32, u32>>,
}

impl<'a> ForeignIds<'a> {
    pub(crate) fn new(cx: &LoadContext<'a>, has_names: bool) -> Self {
        Self { translation: cx.translation().filter(|_| !cx.report.legacy), has_names, known: HashMap::new() }
    }

    /// What must not run again on an unclaimed section when its mod returns.
    pub(crate) fn applied_by_absent_mods(&self) -> Carried {
        self.translation.map(|translation| translation.lacked.clone()).unwrap_or_default()
    }

    /// The next save lists names under today's kinds, so the ids that are written back have to be of those.
    pub(crate) fn with_todays_kinds(&self, mut schema: Schema) -> Schema {
        for shape in schema.composites.iter_mut().filter(|shape| shape.kind == Kind::Id) {
            if let Some(&today) = self.translation.and_then(|it| it.content.0.old_names.kinds.get(&*shape.name)) {
                shape.name = today.into();
            }
        }
        schema
    }

    pub(crate) fn translate(&mut self, kind: &str, stored: u32, budget: &mut Budget) -> Result<u32> {
        if let Some(&today) = self.known.get(kind).and_then(|known| known.get(&stored)) {
            return Ok(today);
        }
        let Some(translation) = self.translation else {
            return if self.has_names { Err(no_content()) } else { Ok(stored) };
        };
        if !self.known.contains_key(kind) {
            translation.keep_again(kind, budget)?;
        }
        let today = translation.today_or_kept(kind, stored as usize, budget)?;
        self.known.entry(kind.to_owned()).or_default().insert(stored, today);
        Ok(today)
    }
}

pub(crate) fn no_content() -> Error {
    Error::new(ErrorKind::MissingContent, "an `Id` is loaded by name; pass the game's content to `Loader::content`")
}
