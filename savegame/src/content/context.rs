//! What a load's hooks and expressions can ask about content.

use super::{Content, ContentKind, Id, Translation};
use crate::context::LoadContext;
use crate::error::{Error, Result};

impl<'a> LoadContext<'a> {
    pub(super) fn translation(&self) -> Option<&'a Translation> {
        self.content?.downcast_ref()
    }

    /// What was given to [`Loader::content`](crate::Loader::content).
    ///
    /// # Errors
    ///
    /// If the loader has no content.
    pub fn content(&self) -> Result<&'a Content> {
        let content = self.translation().map(|translation| &translation.content);
        content.ok_or_else(|| Error::custom("the loader has no content; pass it to `Loader::content`"))
    }

    /// The id for one of today's names, as a `default` or a migration needs. Renames do not apply to `name`.
    ///
    /// # Errors
    ///
    /// If nothing has that name today, or the loader has no content.
    pub fn id<T: ContentKind>(&self, name: &str) -> Result<Id<T>> {
        let unknown = || Error::custom(format!("no {} is named `{name}`; give `cx.id` today's name", T::NAME));
        self.content()?.id(name).ok_or_else(unknown)
    }
}
