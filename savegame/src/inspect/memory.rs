//! Counting what a walk holds in memory against the limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::Result;
use crate::limits::Budget;

struct Account {
    budget: Budget,
    used: AtomicU64,
}

/// Bytes that count against a walk's memory limit until this is dropped.
pub(super) struct Charge {
    account: Arc<Account>,
    bytes: u64,
}

impl Charge {
    pub(super) fn new(budget: Budget) -> Self {
        Self { account: Arc::new(Account { budget, used: AtomicU64::new(0) }), bytes: 0 }
    }

    /// An empty charge against the same limit.
    pub(super) fn another(&self) -> Self {
        Self { account: Arc::clone(&self.account), bytes: 0 }
    }

    pub(super) fn add(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes as u64;
        self.account.budget.check_room(self.account.used.fetch_add(bytes as u64, Relaxed) + bytes as u64)
    }

    /// Makes room for `more` elements, and charges for it before allocating.
    pub(super) fn reserve<T>(&mut self, vector: &mut Vec<T>, more: usize) -> Result<()> {
        if vector.capacity() - vector.len() < more {
            let capacity = (vector.len() + more).max(vector.capacity() + vector.capacity() / 2);
            self.add((capacity - vector.capacity()).saturating_mul(size_of::<T>()))?;
            vector.reserve_exact(capacity - vector.len());
        }
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.account.used.fetch_sub(self.bytes, Relaxed);
    }
}
