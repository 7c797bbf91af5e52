//! Files from before a game used this library.

use super::{Compression, Lending, Saver};
use crate::context::Loan;
use crate::engine::Save;
use crate::error::{Error, ErrorKind, GameError, Result};
use crate::limits::Limits;

/// Returns the file as a save, or else why it is not in this parser's format.
type Parser = Box<dyn FnMut(&[u8], Limits, &[Loan<'_>]) -> Result<Result<Vec<u8>>, GameError> + Send>;

#[derive(Default)]
pub(super) struct Parsers(Vec<Parser>);

impl Parsers {
    pub(super) fn add<Old: Save, E: Into<GameError>>(
        &mut self,
        mut parse: impl FnMut(&[u8]) -> Result<Old, E> + Send + 'static,
    ) {
        self.0.push(Box::new(move |bytes, limits, loans| {
            let old = parse(bytes).map_err(Into::into)?;
            let old = Lending { to: &old, loans: loans.to_vec() };
            Ok(Saver::new().ids_by_number().limits(limits).packing(false).compression(Compression::None).to_bytes(&old))
        }));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The file as a save of the old types, by the first parser that accepts it.
    pub(super) fn convert(&mut self, bytes: &[u8], limits: Limits, loans: &[Loan<'_>]) -> Result<Vec<u8>> {
        let mut refusals = Vec::new();
        for parse in &mut self.0 {
            match parse(bytes, limits, loans) {
                Ok(converted) => return converted,
                Err(refusal) => refusals.push(refusal.to_string()),
            }
        }
        let message = format!("this is not a save, and no legacy parser read it: {}", refusals.join("; "));
        Err(Error::new(ErrorKind::NotASave, message))
    }
}
