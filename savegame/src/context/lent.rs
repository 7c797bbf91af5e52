//! The values that one save or load has borrowed from the game.

use std::any::{Any, type_name};
use std::thread::{self, ThreadId};

use super::{LoadContext, SaveContext};
use crate::error::{Error, Result};

/// One borrowed value.
#[derive(Clone, Copy)]
pub struct Loan<'a> {
    value: &'a dyn Any,
    pub(crate) type_name: &'static str,
}

impl<'a> Loan<'a> {
    pub(crate) fn of<T: Any>(value: &'a T) -> Self {
        Self { value, type_name: type_name::<T>() }
    }

    pub(crate) fn is(&self, other: &Loan<'_>) -> bool {
        self.value.type_id() == other.value.type_id() && std::ptr::addr_eq(self.value, other.value)
    }
}

/// Loans that only the lender's thread can see, which lets a `SaveContext` be `Send`.
#[derive(Clone, Copy, Default)]
pub(crate) struct LocalLoans<'a>(Option<(ThreadId, &'a [Loan<'a>])>);

// SAFETY: only `get` reads the reference, and only on the thread that made this. Ids are never reused, and there is
// nothing to drop.
#[allow(unsafe_code)]
unsafe impl Send for LocalLoans<'_> {}

impl<'a> LocalLoans<'a> {
    pub(crate) fn new(loans: &'a [Loan<'a>]) -> Self {
        Self((!loans.is_empty()).then(|| (thread::current().id(), loans)))
    }

    pub(crate) fn get(&self) -> &'a [Loan<'a>] {
        self.0.filter(|(lender, _)| *lender == thread::current().id()).map_or(&[], |(_, loans)| loans)
    }
}

/// The last of its type.
fn find<'a, T: Any>(loans: &[Loan<'a>], lender: &str) -> Result<&'a T> {
    let found = loans.iter().rev().find_map(|loan| loan.value.downcast_ref());
    found.ok_or_else(|| not_lent(type_name::<T>(), loans, lender))
}

/// Listing the others shows up an `Rc<T>` or a `Box<T>` that was lent in place of its `T`.
#[cold]
fn not_lent(wanted: &str, loans: &[Loan<'_>], lender: &str) -> Error {
    let others: Vec<_> = loans.iter().map(|loan| format!("`{}`", loan.type_name)).collect();
    let others = if others.is_empty() { String::new() } else { format!(", only {}", others.join(" and ")) };
    Error::custom(format!("no `{wanted}` was lent to this call{others}; pass one to `{lender}::lend`"))
}

impl<'a> SaveContext<'a> {
    /// The value of this type that was [lent](crate::Lending) to this save.
    ///
    /// # Errors
    ///
    /// If none was, or if this is another thread than the one that lent it.
    pub fn lent<T: Any>(&self) -> Result<&'a T> {
        find(self.loans.get(), "Saver")
    }
}

impl<'a> LoadContext<'a> {
    /// The value of this type that was [lent](crate::Lending) to this load.
    ///
    /// # Errors
    ///
    /// If none was.
    pub fn lent<T: Any>(&self) -> Result<&'a T> {
        find(self.loans, "Loader")
    }
}
