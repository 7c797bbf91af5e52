//! What the files that mark a failed load are called.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Failure {
    Damaged,
    Other,
}

impl Failure {
    fn suffix(self) -> &'static str {
        match self {
            Self::Damaged => ".damaged",
            Self::Other => ".failed",
        }
    }
}

/// An empty file, whose name says which save failed and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mark {
    pub(super) failure: Failure,
    /// Identifies the save. With `None`, the mark is about whatever the slot's head is.
    pub(super) id: Option<u64>,
}

impl Mark {
    /// The stem and the mark, if that is what this file is.
    pub(super) fn parse(file_name: &str) -> Option<(&str, Self)> {
        let failure = [Failure::Damaged, Failure::Other].into_iter().find(|it| file_name.ends_with(it.suffix()))?;
        let (stem, digits) = file_name.strip_suffix(failure.suffix())?.rsplit_once(".sav")?;
        let mark = Self { failure, id: digits.strip_prefix('.').and_then(|id| u64::from_str_radix(id, 16).ok()) };
        (mark.file_name(stem) == file_name).then_some((stem, mark))
    }

    pub(super) fn file_name(self, stem: &str) -> String {
        let id = self.id.map(|id| format!(".{id:016x}")).unwrap_or_default();
        format!("{stem}.sav{id}{}", self.failure.suffix())
    }
}
