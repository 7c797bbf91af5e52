//! `Uuid`, which is stored as the `u128` that its text spells.

use uuid::Uuid;

crate::impls::proxies::stored_as!(Uuid as u128, |id| id.as_u128(), |bits| Uuid::from_u128(bits));
