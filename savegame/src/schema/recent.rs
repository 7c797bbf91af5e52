//! Plans that every saver and loader of the process shares, so that a new one need not make its own.

use std::any::TypeId;
use std::sync::{Arc, Mutex};

use super::{Claims, Expected, Layout, LoadPlan, SavePlan, Saved, Schema};
use crate::error::Result;
use crate::limits::Limits;

const MOST_PLANS: usize = 16;

/// Larger plans are not kept, so that no file can leave much memory behind.
const MOST_SCHEMA_BYTES: usize = 1 << 15;
const MOST_PLACES: usize = 1 << 12;

/// It is never waited for: a thread that finds it busy makes its own plan.
struct Recent<K, P>(Mutex<Vec<(K, Arc<P>)>>);

impl<K, P> Recent<K, P> {
    const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    fn find(&self, is_wanted: impl Fn(&K) -> bool) -> Option<Arc<P>> {
        let plans = self.0.try_lock().ok()?;
        plans.iter().find(|(key, _)| is_wanted(key)).map(|(_, plan)| Arc::clone(plan))
    }

    fn keep(&self, key: K, plan: &Arc<P>, schema: &[u8], layout: &Layout) {
        if schema.len() <= MOST_SCHEMA_BYTES
            && layout.places.len() <= MOST_PLACES
            && let Ok(mut plans) = self.0.try_lock()
        {
            plans.truncate(MOST_PLANS - 1);
            plans.insert(0, (key, Arc::clone(plan)));
        }
    }
}

impl LoadPlan {
    /// The plan for reading a stored schema as the root type that `id` and `root` describe.
    pub(crate) fn shared(
        schema: &[u8],
        (id, root): (TypeId, fn() -> Expected),
        claims: &Claims,
        lenient: bool,
        limits: Limits,
    ) -> Result<Arc<Self>> {
        type Settings = (TypeId, bool, Limits);
        static RECENT: Recent<(Settings, Vec<u8>), LoadPlan> = Recent::new();
        let (key, is_shared) = ((id, lenient, limits), claims.is_empty());
        if is_shared && let Some(plan) = RECENT.find(|known| known.0 == key && known.1 == schema) {
            return Ok(plan);
        }
        let plan = Arc::new(Self::new(Layout::new(Schema::decode(schema, &limits)?, &limits)?, root, claims, lenient)?);
        if is_shared {
            RECENT.keep((key, schema.to_vec()), &plan, schema, &plan.layout);
        }
        Ok(plan)
    }
}

impl SavePlan {
    /// The plan for the root type that `id` and `saved` describe.
    pub(crate) fn shared(id: TypeId, saved: fn() -> Saved, limits: Limits) -> Result<Arc<SavePlan>> {
        static RECENT: Recent<(TypeId, Limits), SavePlan> = Recent::new();
        if let Some(plan) = RECENT.find(|key| *key == (id, limits)) {
            return Ok(plan);
        }
        let plan = Arc::new(SavePlan::new(Schema::of(saved)?, &limits)?);
        RECENT.keep((id, limits), &plan, &plan.schema_bytes, &plan.layout);
        Ok(plan)
    }
}
