//! A compiled family, with its types erased.

use std::path::Path;

use savegame::{Load, Loader, Result, Save, Saver};

use super::{Building, Mirror};
use crate::model::Value;

pub struct Compiled {
    pub seed: u64,
    pub releases: &'static [Root],
    pub undeclared: Undeclared,
}

/// A value of a release's root type.
pub trait World: Mirror {
    fn save(&self, saver: &mut Saver) -> Result<Vec<u8>>;
    fn digest(&self, saver: &mut Saver) -> Result<u128>;
}

impl<T: Mirror + Save> World for T {
    fn save(&self, saver: &mut Saver) -> Result<Vec<u8>> {
        saver.to_bytes(self)
    }

    fn digest(&self, saver: &mut Saver) -> Result<u128> {
        saver.digest(self)
    }
}

type LoadFn<T> = fn(&mut Loader, &[u8]) -> Result<T>;

pub struct Root {
    pub build: fn(&Value, &mut Building<'_>) -> Box<dyn World>,
    pub load: LoadFn<Box<dyn World>>,
    pub assert_locked: fn(&Path),
}

impl Root {
    pub const fn of<T: Mirror + Save + Load>() -> Self {
        Self {
            build: |value, building| Box::new(T::build(value, building)),
            load: |loader, bytes| match loader.from_bytes::<T>(bytes) {
                Ok((world, _)) => Ok(Box::new(world)),
                Err(error) => Err(error),
            },
            assert_locked: |path| savegame::assert_locked::<T>(path),
        }
    }
}

/// A root that is never built or saved, which spares compiling that code.
pub struct Undeclared {
    pub load: LoadFn<()>,
    pub assert_locked: fn(&Path),
}

impl Undeclared {
    pub const fn of<T: Save + Load>() -> Self {
        Self {
            load: |loader, bytes| match loader.from_bytes::<T>(bytes) {
                Ok(_) => Ok(()),
                Err(error) => Err(error),
            },
            assert_locked: |path| savegame::assert_locked::<T>(path),
        }
    }
}

#[macro_export]
macro_rules! compiled {
    ($seed:literal, [$($release:ty),*], $undeclared:ty) => {
        pub const COMPILED: $crate::bridge::Compiled = $crate::bridge::Compiled {
            seed: $seed,
            releases: &[$($crate::bridge::Root::of::<$release>()),*],
            undeclared: $crate::bridge::Undeclared::of::<$undeclared>(),
        };
    };
}
