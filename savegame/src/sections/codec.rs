//! Loading sections, whose types are known only at run time.

use std::any::{Any, TypeId, type_name};
use std::sync::Arc;

use super::unclaimed::Unclaimed;
use super::{Direct, Entry, Sections, Stored, Storing};
use crate::engine::{Load, Reader, Refs, Unbatched, Walker, Writer};
use crate::error::{Error, Result};
use crate::file::Loader;
use crate::impls::store_as::{LoadAs, SaveAs};
use crate::schema::{Expected, Handle, OldSections, Saved};

/// What a section's value is held as: `dyn Any`, with or without `Send + Sync`.
pub trait Erased: 'static {
    fn as_any(&self) -> &dyn Any;
    fn as_any_mut(&mut self) -> &mut dyn Any;
    fn into_any(self: Box<Self>) -> Box<dyn Any>;
}

/// That it can hold a `T`.
pub trait Holds<T>: Erased {
    fn erase(value: T) -> Box<Self>;
}

macro_rules! erased {
    ($($bounds:tt)*) => {
        impl Erased for dyn $($bounds)* {
            fn as_any(&self) -> &dyn Any {
                self
            }

            fn as_any_mut(&mut self) -> &mut dyn Any {
                self
            }

            fn into_any(self: Box<Self>) -> Box<dyn Any> {
                self
            }
        }

        impl<T: $($bounds)*> Holds<T> for dyn $($bounds)* {
            fn erase(value: T) -> Box<Self> {
                Box::new(value)
            }
        }
    };
}

erased!(Any);
erased!(Any + Send + Sync);

/// One section's type, as functions.
pub(super) struct Codec<V: ?Sized> {
    /// Of a type that saves as the section does.
    pub(super) identity: TypeId,
    pub(super) type_name: &'static str,
    pub(super) saved: fn() -> Saved,
    pub(super) expected: fn() -> Expected,
    pub(super) save: fn(&dyn Any, &mut Writer<'_>, Handle) -> Result<()>,
    load: fn(&mut Reader<'_>, Handle) -> Result<Box<V>>,
    walk: fn(&mut dyn Any, &mut Walker<'_>),
}

impl<V: ?Sized> Clone for Codec<V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V: ?Sized> Copy for Codec<V> {}

impl<V: ?Sized> Codec<V> {
    pub(super) fn through<T: Any, S: Storing<T>>(_: S) -> Self
    where
        V: Holds<T>,
    {
        Self::of::<T, S>()
    }

    pub(super) fn of<T: Any, S: Storing<T>>() -> Self
    where
        V: Holds<T>,
    {
        const OWN_TYPE: &str = "a section holds the type that it was registered with";
        Self {
            identity: if TypeId::of::<S>() == TypeId::of::<Direct>() {
                TypeId::of::<T>()
            } else {
                TypeId::of::<Stored<T, S>>()
            },
            type_name: type_name::<T>(),
            saved: S::Codec::saved,
            expected: S::Codec::expected,
            save: |value, writer, at| S::Codec::save(value.downcast_ref().expect(OWN_TYPE), writer, at),
            load: |reader, at| S::Codec::load(reader, at).map(V::erase),
            walk: |value, walker| S::Codec::walk(value.downcast_mut().expect(OWN_TYPE), walker),
        }
    }
}

type Shapes = (fn() -> Saved, fn() -> Expected);

/// The registrations that a loader keeps among its context's values.
struct Claims<V: ?Sized>(Vec<(Arc<str>, Codec<V>)>, OldSections);

impl Loader {
    /// Loads each stored section that these register as its type. Any other is kept unclaimed.
    #[must_use]
    pub fn sections<V: Erased + ?Sized>(self, sections: &Sections<V>) -> Self {
        let codecs = sections.entries.iter().map(|entry| (Arc::clone(&entry.name), entry.codec)).collect();
        self.context(Claims(codecs, sections.old.clone())).claiming(sections.expectations())
    }
}

impl<V: Erased + ?Sized> Sections<V> {
    /// Each registered name, and the shapes that its type saves and loads.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = (&str, Shapes)> {
        self.entries.iter().map(|Entry { name, codec, .. }| (&**name, (codec.saved, codec.expected)))
    }

    /// Each registered name, and what it can load.
    fn expectations(&self) -> crate::schema::Claims {
        let registered = self.entries.iter().map(|entry| (Arc::clone(&entry.name), entry.codec.expected)).collect();
        crate::schema::Claims { registered, old: self.old.clone() }
    }
}

crate::engine::by_value!([V: Erased + ?Sized] Sections<V>);

impl<V: Erased + ?Sized> Load for Sections<V> {
    const __REFS: Refs = Refs::Derived;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Sections
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        let mut sections = Self::default();
        if let Ok(Claims(claims, old)) = reader.context.get::<Claims<V>>() {
            let blank = |(name, codec): &(Arc<str>, _)| Entry { name: Arc::clone(name), codec: *codec, value: None };
            (sections.entries, sections.old) = (claims.iter().map(blank).collect(), old.clone());
        }
        let stored = &reader.plan.sections;
        reader.enter()?;
        for (name, position) in &stored.claimed {
            let Ok(index) = sections.find(name) else {
                return Err(Error::custom("the loader has `Sections` and loads `SyncSections`, or the reverse"));
            };
            let (entry, handle) = (&mut sections.entries[index], reader.entries.handle(at.field(*position as u32)));
            entry.value = Some((entry.codec.load)(reader, handle).map_err(|error| error.in_field(name))?);
        }
        reader.leave();
        if !stored.unclaimed.is_empty() {
            sections.kept = (0..stored.unclaimed.len()).collect();
            sections.unclaimed = Some(Arc::new(Unclaimed::read(reader)?));
            reader.context.report.unclaimed = sections.unclaimed().map(str::to_owned).collect();
        }
        Ok(sections)
    }

    fn __walk(&mut self, walker: &mut Walker<'_>) {
        for Entry { codec, value, .. } in &mut self.entries {
            value.iter_mut().for_each(|value| (codec.walk)(V::as_any_mut(value), walker));
        }
    }
}
