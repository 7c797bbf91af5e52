//! Storing a value as something else.
//!
//! The hidden traits have parameters that the compiler infers. `Kind` keeps the impls for
//! containers, `As` and the game's own adapters from overlapping. `By` picks how `As` makes its
//! proxy: the derive passes an integer literal, so when both ways exist it falls back to `i32`.

use std::any::type_name;
use std::fmt::Debug;
use std::marker::PhantomData;

use crate::context::{LoadContext, SaveContext};
use crate::engine::batch::{BatchLayout, Row, RowMut};
use crate::engine::{Load, LoadBatching, OnStack, Reader, Refs, Save, SaveBatching, Walker, Writer};
use crate::error::{Error, Result};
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
    /// Return [`Error::custom`] to fail the save. The path to the value is added for you.
    fn save<'a>(value: &'a T, cx: &mut SaveContext<'_>) -> Result<Self::Saved<'a>>;

    /// Makes the value from what was loaded.
    ///
    /// # Errors
    ///
    /// Return [`Error::custom`] to fail the load. The path to the value is added for you.
    fn load(loaded: Self::Loaded, cx: &mut LoadContext<'_>) -> Result<T>;

    /// Hands each part of the value that holds references to `remapper`.
    ///
    /// If the value holds any, implement this, or [`Arena::append`](crate::Arena::append) misses them.
    fn remap(value: &mut T, remapper: &mut Remapper<'_, '_>) {
        let _ = (value, remapper);
    }
}

/// The adapter that stores a value as a proxy type `P`.
///
/// Saving needs `P: From<&T>`, or else `P: From<T>` and `T: Clone`. Loading needs `T: From<P>`.
/// `TryFrom` works for any of them.
///
/// ```
/// use savegame::{As, Load, Save};
/// use std::net::Ipv4Addr;
///
/// #[derive(Save, Load)]
/// struct Server {
///     #[save(with = As<[u8; 4]>)]
///     address: Octets,
///     #[save(with = Vec<As<u32>>)]
///     banned: Vec<Ipv4Addr>,
/// }
///
/// struct Octets([u8; 4]);
///
/// impl From<&Octets> for [u8; 4] {
///     fn from(octets: &Octets) -> Self { octets.0 }
/// }
///
/// impl From<[u8; 4]> for Octets {
///     fn from(octets: [u8; 4]) -> Self { Self(octets) }
/// }
///
/// let server = Server { address: Octets([10, 0, 0, 1]), banned: vec![Ipv4Addr::LOCALHOST] };
/// let loaded: Server = savegame::from_bytes(&savegame::to_bytes(&server)?)?;
/// assert_eq!(loaded.banned, [Ipv4Addr::LOCALHOST]);
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct As<P>(PhantomData<fn() -> P>);

/// What `_` stands for in an adapter.
pub struct Same;

/// The `Kind` of a game's own adapter.
pub struct Custom;

/// The `Mark` of a field with `#[target]`, whose proxy has to be made in order to be walked.
#[derive(Clone, Copy)]
pub struct Marked<By>(pub By);

/// The `Mark` of a field without `#[target]`.
#[derive(Clone, Copy)]
pub struct Unmarked;

/// An adapter's items as values, which lets a literal settle `By`.
#[allow(missing_docs)]
pub struct Saving<T, By> {
    pub refs: Refs,
    pub saved: fn() -> Saved,
    pub save: fn(&T, &mut Writer<'_>, Handle) -> Result<()>,
    by: PhantomData<By>,
}

/// The same for loading.
#[allow(missing_docs)]
pub struct Loading<T, Mark> {
    pub refs: Refs,
    pub expected: fn() -> Expected,
    pub load: fn(&mut Reader<'_>, Handle) -> Result<T>,
    pub walk: fn(&mut T, &mut Walker<'_>),
    pub walk_shared: fn(&T, &mut Walker<'_>),
    mark: PhantomData<Mark>,
}

#[allow(missing_docs)]
impl<T, By: Copy> Saving<T, By> {
    #[inline]
    pub const fn by(self, _: By) -> Self {
        self
    }
}

#[allow(missing_docs)]
impl<T, Mark: Copy> Loading<T, Mark> {
    #[inline]
    pub const fn by(self, _: Mark) -> Self {
        self
    }
}

#[allow(missing_docs)]
pub trait SaveAs<T, Kind, By> {
    const REFS: Refs;
    type Batching: SaveBatching<T>;
    const ITEMS: Saving<T, By> = Saving { refs: Self::REFS, saved: Self::saved, save: Self::save, by: PhantomData };

    fn saved() -> Saved;
    fn save(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()>;
}

#[allow(missing_docs)]
pub trait LoadAs<T, Kind, Mark> {
    const REFS: Refs;
    type Batching: LoadBatching<T>;
    const ITEMS: Loading<T, Mark> = Loading {
        refs: Self::REFS,
        expected: Self::expected,
        load: Self::load,
        walk: Self::walk,
        walk_shared: Self::walk_shared,
        mark: PhantomData,
    };

    fn expected() -> Expected;
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T>;
    fn walk(value: &mut T, walker: &mut Walker<'_>);
    fn walk_shared(_value: &T, _walker: &mut Walker<'_>) {}
}

/// The batching of what is stored through an adapter, which is all out of line.
pub struct Adapted<A, Kind, Choice>(PhantomData<(A, Kind, Choice)>);

impl<T, A: SaveAs<T, Kind, By>, Kind, By> SaveBatching<T> for Adapted<A, Kind, By> {
    const LAYOUT: BatchLayout = BatchLayout::OUT_OF_LINE;

    #[inline(always)]
    fn put(_: &T, _: RowMut<'_>) -> bool {
        true
    }

    #[inline(always)]
    fn save<const BATCHED: bool>(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        A::save(value, writer, at)
    }
}

impl<T, A: LoadAs<T, Kind, Mark>, Kind, Mark> LoadBatching<T> for Adapted<A, Kind, Mark> {
    const LAYOUT: BatchLayout = BatchLayout::OUT_OF_LINE;

    #[inline(always)]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        A::load(reader, at)
    }

    #[inline(always)]
    fn build<const FULL: bool>(reader: &mut Reader<'_>, row: Row<'_>) -> Result<T> {
        A::load(reader, row.handle())
    }
}

impl<T: Save, By> SaveAs<T, Same, By> for Same {
    const REFS: Refs = T::__REFS;
    type Batching = T::__Batching;

    fn saved() -> Saved {
        T::__saved()
    }

    #[inline(always)]
    fn save(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        value.__save(writer, at)
    }
}

impl<T: Load, Mark> LoadAs<T, Same, Mark> for Same {
    const REFS: Refs = T::__REFS;
    type Batching = T::__Batching;

    fn expected() -> Expected {
        T::__expected()
    }

    #[inline(always)]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        T::__load(reader, at)
    }

    #[inline]
    fn walk(value: &mut T, walker: &mut Walker<'_>) {
        value.__walk(walker);
    }

    fn walk_shared(value: &T, walker: &mut Walker<'_>) {
        value.__walk_shared(walker);
    }
}

/// Names `A::Saved` for some lifetime. Any will do, since a description does not depend on it.
const fn facts<'a, T: 'a, A: Adapter<T>>() -> (Refs, fn() -> Saved) {
    (<A::Saved<'a>>::__REFS, <A::Saved<'a>>::__saved)
}

impl<T, A: Adapter<T>, By> SaveAs<T, Custom, By> for A {
    const REFS: Refs = facts::<T, A>().0.behind_proxy();
    type Batching = Adapted<Self, Custom, By>;

    fn saved() -> Saved {
        Saved::Named(Name::Adapter(type_name::<A>), facts::<T, A>().1)
    }

    #[inline]
    fn save(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.with_stack_for::<A::Saved<'_>, _>(|writer| {
            let proxy = <A as Adapter<T>>::save(value, &mut writer.context)?;
            writer.behind_proxy(facts::<T, A>().0, |writer| {
                writer.one::<_, <A::Saved<'_> as Save>::__Batching>(&proxy, at)
            })
        })
    }
}

impl<T, A: Adapter<T>, Mark> LoadAs<T, Custom, Mark> for A {
    const REFS: Refs = <A::Loaded>::__REFS.behind_proxy();
    type Batching = Adapted<Self, Custom, Mark>;

    fn expected() -> Expected {
        Expected::Named(Name::Adapter(type_name::<A>), <A::Loaded>::__expected)
    }

    #[inline]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        reader.with_stack_for::<A::Loaded, _>(|reader| {
            let loaded = reader.one::<_, <A::Loaded as Load>::__Batching>(at)?;
            <A as Adapter<T>>::load(loaded, &mut reader.context)
        })
    }

    fn walk(value: &mut T, walker: &mut Walker<'_>) {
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

/// Makes a proxy, in the way that `By` names.
#[diagnostic::on_unimplemented(message = "`As<{P}>` cannot save `{Self}`", note = "implement `From<&{Self}> for {P}`")]
pub trait ToProxy<P, By> {
    /// The proxy, or why there is none.
    fn to_proxy(&self) -> Result<P>;
}

#[diagnostic::do_not_recommend]
impl<T, P> ToProxy<P, i32> for T
where
    for<'a> &'a T: TryInto<P, Error: Debug>,
{
    #[inline]
    fn to_proxy(&self) -> Result<P> {
        convert(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone + TryInto<P, Error: Debug>, P> ToProxy<P, u8> for T {
    #[inline]
    fn to_proxy(&self) -> Result<P> {
        convert(self.clone())
    }
}

/// Converts an old or a proxy value.
#[inline]
pub fn convert<Old: TryInto<New, Error: Debug>, New>(old: Old) -> Result<New> {
    old.try_into().map_err(|error| {
        let (old, new) = (type_name::<Old>(), type_name::<New>());
        Error::invalid(format_args!("this `{old}` does not convert to `{new}`: {error:?}"))
    })
}

impl<T: ToProxy<P, By>, P: Save, By> SaveAs<T, As<()>, By> for As<P> {
    const REFS: Refs = P::__REFS.behind_proxy();
    type Batching = Adapted<Self, As<()>, By>;

    fn saved() -> Saved {
        Saved::Named(Name::Type(type_name::<T>), || Saved::Named(Name::Adapter(type_name::<Self>), P::__saved))
    }

    #[inline]
    fn save(value: &T, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.with_stack_for::<P, _>(|writer| {
            let proxy = <T as ToProxy<P, By>>::to_proxy(value)?;
            writer.behind_proxy(P::__REFS, |writer| proxy.__save(writer, at))
        })
    }
}

impl<T, P: Load + TryInto<T, Error: Debug>, Mark: WalkProxy<T, P>> LoadAs<T, As<()>, Mark> for As<P> {
    const REFS: Refs = P::__REFS.behind_proxy();
    type Batching = Adapted<Self, As<()>, Mark>;

    fn expected() -> Expected {
        let adapted = || Expected::Named(Name::Adapter(type_name::<Self>), P::__expected);
        Expected::Named(Name::Type(type_name::<T>), adapted)
    }

    #[inline]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<T> {
        reader.with_stack_for::<P, _>(|reader| convert(P::__load(reader, at)?))
    }

    fn walk(value: &mut T, walker: &mut Walker<'_>) {
        Mark::walk(value, walker);
    }
}

/// How a field's `Mark` walks a value that is stored as a proxy.
#[allow(missing_docs)]
pub trait WalkProxy<T, P> {
    fn walk(value: &mut T, walker: &mut Walker<'_>);
}

impl<T, P> WalkProxy<T, P> for Unmarked {
    fn walk(_value: &mut T, _walker: &mut Walker<'_>) {}
}

impl<T: ToProxy<P, By>, P: Load + TryInto<T>, By> WalkProxy<T, P> for Marked<By> {
    // A conversion may lose precision, so the value is replaced only if a reference changed.
    fn walk(value: &mut T, walker: &mut Walker<'_>) {
        if let Ok(mut proxy) = <T as ToProxy<P, By>>::to_proxy(value)
            && walker.changes(|walker| proxy.__walk(walker))
            && let Ok(remapped) = proxy.try_into()
        {
            *value = remapped;
        }
    }
}
