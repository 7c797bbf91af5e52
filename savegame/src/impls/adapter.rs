//! A game's own way to store a value as something else.

use std::any::type_name;

use super::custom::{Custom, LoadThrough, SaveThrough};
use super::store_as::Adapted;
use crate::context::{LoadContext, SaveContext};
use crate::engine::{Load, OnStack, Reader, Refs, Save, Walker, Writer};
use crate::error::Result;
use crate::schema::{Expected, Handle, Name, Saved};

/// Stores a `T` as another type: the way to save a type that you do not own.
///
/// Name the adapter in `#[save(with = ...)]`. Adapters nest as types do, with `_` for a part that
/// needs none: `Vec<(ByName, _)>`.
///
/// ```
/// use savegame::{Adapter, Error, Load, LoadContext, Loader, Result, Save, SaveContext, Saver};
///
/// struct Texture(usize);
/// struct Textures(Vec<&'static str>);
///
/// struct ByName;
///
/// impl Adapter<Texture> for ByName {
///     type Saved<'a> = &'static str;
///     type Loaded = String;
///
///     fn save(texture: &Texture, cx: &mut SaveContext) -> Result<&'static str> {
///         Ok(cx.get::<Textures>()?.0[texture.0])
///     }
///
///     fn load(name: String, cx: &mut LoadContext) -> Result<Texture> {
///         let index = cx.get::<Textures>()?.0.iter().position(|known| *known == name);
///         index.map(Texture).ok_or_else(|| Error::custom(format!("no texture is named {name}")))
///     }
/// }
///
/// #[derive(Save, Load)]
/// struct Wall {
///     #[save(with = Vec<ByName>)]
///     layers: Vec<Texture>,
/// }
///
/// let wall = Wall { layers: vec![Texture(1)] };
/// let bytes = Saver::new().context(Textures(vec!["brick", "moss"])).to_bytes(&wall)?;
/// let (wall, _) = Loader::new().context(Textures(vec!["moss", "brick"])).from_bytes::<Wall>(&bytes)?;
/// assert_eq!(wall.layers[0].0, 0);
/// # Ok::<(), Error>(())
/// ```
pub trait Adapter<T> {
    /// What is saved. It may borrow from the value.
    type Saved<'a>: Save
    where
        T: 'a;

    /// What is loaded: the same shape, owned.
    type Loaded: Load;

    /// Makes what is saved. It may be called more than once for an entry of a map or a set.
    ///
    /// # Errors
    ///
    /// Return [`Error::custom`](crate::Error::custom) to fail the save. The path to the value is added for you.
    fn save<'a>(value: &'a T, cx: &mut SaveContext<'_>) -> Result<Self::Saved<'a>>;

    /// Makes the value from what was loaded.
    ///
    /// # Errors
    ///
    /// Return [`Error::custom`](crate::Error::custom) to fail the load. The path to the value is added for you.
    fn load(loaded: Self::Loaded, cx: &mut LoadContext<'_>) -> Result<T>;

    /// Hands each part of the value that holds references to `remapper`.
    ///
    /// If the value holds any, implement this, or [`Arena::append`](crate::Arena::append) misses them.
    fn remap(value: &mut T, remapper: &mut Remapper<'_, '_>) {
        let _ = (value, remapper);
    }
}

/// Names `A::Saved` for some lifetime. Any will do, since a description does not depend on it.
const fn facts<'a, T: 'a, A: Adapter<T>>() -> (Refs, fn() -> Saved) {
    (<A::Saved<'a>>::__REFS, <A::Saved<'a>>::__saved)
}

#[diagnostic::do_not_recommend]
impl<T, A: Adapter<T>> SaveThrough<T> for A {
    const __REFS: Refs = facts::<T, A>().0.behind_proxy();
    type __Batching = Adapted<Self, Custom, ()>;

    fn __saved() -> Saved {
        Saved::Named(Name::Adapter(type_name::<A>), facts::<T, A>().1)
    }

    #[inline]
    fn __save(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.with_stack_for::<A::Saved<'_>, _>(|writer| {
            let proxy = <A as Adapter<T>>::save(value, &mut writer.context)?;
            writer.behind_proxy(facts::<T, A>().0, |writer| {
                writer.one::<_, <A::Saved<'_> as Save>::__Batching>(&proxy, at)
            })
        })
    }
}

#[diagnostic::do_not_recommend]
impl<T, A: Adapter<T>> LoadThrough<T> for A {
    const __REFS: Refs = <A::Loaded>::__REFS.behind_proxy();
    type __Batching = Adapted<Self, Custom, ()>;

    fn __expected() -> Expected {
        Expected::Named(Name::Adapter(type_name::<A>), <A::Loaded>::__expected)
    }

    #[inline]
    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        reader.with_stack_for::<A::Loaded, _>(|reader| {
            let loaded = reader.one::<_, <A::Loaded as Load>::__Batching>(at)?;
            <A as Adapter<T>>::load(loaded, &mut reader.context)
        })
    }

    fn __walk(value: &mut T, walker: &mut Walker<'_>) {
        A::remap(value, &mut Remapper(walker));
    }
}

/// Remaps the references inside a value that is stored through an [`Adapter`].
pub struct Remapper<'a, 'w>(&'a mut Walker<'w>);

impl Remapper<'_, '_> {
    /// Remaps every reference in `part`.
    pub fn apply<T: Load>(&mut self, part: &mut T) {
        part.__walk(self.0);
    }
}
