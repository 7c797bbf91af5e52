//! Plans that have been made, so that the next save or load need not make them again.
//!
//! Each saver and loader has a cache, which it reads without a lock. Behind those stands one for the
//! whole process, so that a new saver or loader starts warm.

use std::any::TypeId;
use std::sync::{Arc, Mutex};

use super::{Claims, Expected, Layout, LoadPlan, SavePlan, Schema};
use crate::error::Result;
use crate::limits::Limits;

/// The process keeps only a few plans, and only small ones, so that no file can leave much memory behind.
const MOST_SHARED_PLANS: usize = 16;
const MOST_SHARED_SCHEMA_BYTES: usize = 1 << 15;
const MOST_SHARED_PLACES: usize = 1 << 12;

/// What a plan depends on, besides the schema.
#[derive(Clone, Copy, PartialEq)]
struct Settings {
    root: TypeId,
    limits: Limits,
    lenient: bool,
}

/// Plans by their settings and by bytes that identify their schema, newest first.
pub(crate) struct PlanCache<P>(Vec<(Settings, Vec<u8>, Arc<P>)>);

impl<P> Default for PlanCache<P> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl PlanCache<SavePlan> {
    /// `key` is empty unless the schema depends on the value, as that of sections does.
    pub(crate) fn for_saving(
        &mut self,
        root: TypeId,
        key: &[u8],
        limits: Limits,
        schema: impl FnOnce() -> Result<Schema>,
    ) -> Result<&Arc<SavePlan>> {
        static SHARED: Mutex<PlanCache<SavePlan>> = Mutex::new(PlanCache(Vec::new()));
        let make = || {
            let plan = SavePlan::new(schema()?, &limits)?;
            Ok((is_small(&plan.schema_bytes, &plan.layout), plan))
        };
        // Sections come and go, and each set of them has a plan.
        self.get(Settings { root, limits, lenient: false }, key, 64, key.is_empty().then_some(&SHARED), make)
    }
}

impl PlanCache<LoadPlan> {
    /// The plan for reading a stored schema as the root type. A cache serves one set of `claims`.
    pub(crate) fn for_loading(
        &mut self,
        (root, expected): (TypeId, fn() -> Expected),
        schema: &[u8],
        claims: &Claims,
        lenient: bool,
        limits: Limits,
    ) -> Result<&Arc<LoadPlan>> {
        static SHARED: Mutex<PlanCache<LoadPlan>> = Mutex::new(PlanCache(Vec::new()));
        let make = || {
            let layout = Layout::new(Schema::decode(schema, &limits)?, &limits)?;
            Ok((is_small(schema, &layout), LoadPlan::new(layout, expected, claims, lenient)?))
        };
        // A store's records can be of several versions, side by side.
        self.get(Settings { root, limits, lenient }, schema, 8, claims.is_empty().then_some(&SHARED), make)
    }
}

fn is_small(schema: &[u8], layout: &Layout) -> bool {
    schema.len() <= MOST_SHARED_SCHEMA_BYTES && layout.places.len() <= MOST_SHARED_PLACES
}

impl<P> PlanCache<P> {
    /// `make` also says whether its plan is small enough to share.
    fn get(
        &mut self,
        settings: Settings,
        key: &[u8],
        most_per_root: usize,
        shared: Option<&Mutex<Self>>,
        make: impl FnOnce() -> Result<(bool, P)>,
    ) -> Result<&Arc<P>> {
        if let Some(index) = self.find(settings, key) {
            return Ok(&self.0[index].2);
        }
        // The shared cache is never waited for: a thread that finds it busy makes its own plan.
        let shared = || shared?.try_lock().ok();
        let known = shared().and_then(|shared| Some(Arc::clone(&shared.0[shared.find(settings, key)?].2)));
        let plan = match known {
            Some(plan) => plan,
            None => {
                let (is_small, plan) = make()?;
                let plan = Arc::new(plan);
                if is_small && let Some(mut shared) = shared() {
                    shared.0.truncate(MOST_SHARED_PLANS - 1);
                    shared.0.insert(0, (settings, key.to_vec(), Arc::clone(&plan)));
                }
                plan
            }
        };
        let mut same_root = (0..self.0.len()).filter(|&index| self.0[index].0.root == settings.root);
        if let Some(oldest) = same_root.nth(most_per_root - 1) {
            self.0.remove(oldest);
        }
        self.0.insert(0, (settings, key.to_vec(), plan));
        Ok(&self.0[0].2)
    }

    fn find(&self, settings: Settings, key: &[u8]) -> Option<usize> {
        self.0.iter().position(|known| known.0 == settings && known.1 == key)
    }
}
