//! An adapter as an argument, for a value that has no field to put `#[save(with = ...)]` on.

use std::marker::PhantomData;

use crate::engine::{Load, Reader, Refs, Save, Unbatched, Walker, Writer};
use crate::error::Result;
use crate::impls::store_as::{LoadAs, Marked, Same, SaveAs};
use crate::schema::{Expected, Handle, Saved};

/// Names an adapter for the `_through` methods of [`Sections`](crate::Sections) and of the ECS registries.
///
/// It takes whatever `#[save(with = ...)]` does: `Serde`, `As<P>`, your own [`Adapter`](crate::Adapter), or a container
/// of those, with `_` for a part that needs none.
///
/// ```
/// use savegame::{As, Loader, Sections, adapter};
/// use std::net::Ipv4Addr;
///
/// let servers = vec![(Ipv4Addr::LOCALHOST, "home".to_owned())];
/// let mut game = Sections::new();
/// game.insert_through("servers", servers.clone(), adapter!(Vec<(As<u32>, _)>))?;
///
/// let (game, _) = Loader::new().sections(&game).from_bytes::<Sections>(&savegame::to_bytes(&game)?)?;
/// assert_eq!(game.get("servers"), Some(&servers));
/// # Ok::<(), savegame::Error>(())
/// ```
#[macro_export]
macro_rules! adapter {
    ($($adapter:tt)+) => {
        $crate::__private::Chosen::<$crate::__fill_blanks!([] [] $($adapter)+), _, _>::by(0)
    };
}

/// Replaces each `_` in a type. Its arguments are the groups that are open, what is done of the innermost, and the rest.
#[doc(hidden)]
#[macro_export]
macro_rules! __fill_blanks {
    ([] [$($done:tt)*]) => { $($done)* };
    ([(() [$($before:tt)*] $($after:tt)*) $($open:tt)*] [$($done:tt)*]) => {
        $crate::__fill_blanks!([$($open)*] [$($before)* ($($done)*)] $($after)*)
    };
    ([([] [$($before:tt)*] $($after:tt)*) $($open:tt)*] [$($done:tt)*]) => {
        $crate::__fill_blanks!([$($open)*] [$($before)* [$($done)*]] $($after)*)
    };
    ($open:tt [$($done:tt)*] _ $($rest:tt)*) => {
        $crate::__fill_blanks!($open [$($done)* $crate::__private::Same] $($rest)*)
    };
    ([$($open:tt)*] $done:tt ($($inside:tt)*) $($rest:tt)*) => {
        $crate::__fill_blanks!([(() $done $($rest)*) $($open)*] [] $($inside)*)
    };
    ([$($open:tt)*] $done:tt [$($inside:tt)*] $($rest:tt)*) => {
        $crate::__fill_blanks!([([] $done $($rest)*) $($open)*] [] $($inside)*)
    };
    ($open:tt [$($done:tt)*] $next:tt $($rest:tt)*) => {
        $crate::__fill_blanks!($open [$($done)* $next] $($rest)*)
    };
}

/// What [`adapter!`] makes. Its literal settles `By`, as the derive's does.
pub struct Chosen<A, Kind, By>(PhantomData<fn(A, Kind, By)>);

impl<A, Kind, By> Chosen<A, Kind, By> {
    #[allow(missing_docs)]
    pub fn by(_: By) -> Self {
        Self(PhantomData)
    }
}

impl<A, Kind, By> Clone for Chosen<A, Kind, By> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, Kind, By> Copy for Chosen<A, Kind, By> {}

/// Cannot be named outside this crate, so nothing there can implement [`Storing`].
pub trait Sealed {}

impl<A, Kind, By> Sealed for Chosen<A, Kind, By> {}

/// What [`adapter!`] gives, if that adapter saves and loads a `T`. You cannot implement it.
///
/// Name it to pass an adapter through a function of your own.
///
/// ```
/// use savegame::{As, Result, Sections, Storing, adapter};
/// use std::net::Ipv4Addr;
///
/// fn add_setting<T: 'static>(game: &mut Sections, name: &str, value: T, adapter: impl Storing<T>) -> Result<()> {
///     game.insert_through(&format!("settings.{name}"), value, adapter)
/// }
///
/// add_setting(&mut Sections::new(), "host", Ipv4Addr::LOCALHOST, adapter!(As<u32>))?;
/// # Ok::<(), savegame::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "this argument is not an adapter that saves and loads `{T}`",
    note = "write `savegame::adapter!(A)`, where `A` is what `#[save(with = A)]` would take on a field of that type"
)]
pub trait Storing<T>: Sealed + Copy + Send + Sync + 'static {
    #[doc(hidden)]
    type Kind: 'static;
    #[doc(hidden)]
    type By: 'static;
    /// There is no field to mark `#[target]`, so a proxy is always walked.
    #[doc(hidden)]
    type Codec: SaveAs<T, Self::Kind, Self::By> + LoadAs<T, Self::Kind, Marked<Self::By>> + 'static;
}

#[diagnostic::do_not_recommend]
impl<T, A, Kind: 'static, By: 'static> Storing<T> for Chosen<A, Kind, By>
where
    A: SaveAs<T, Kind, By> + LoadAs<T, Kind, Marked<By>> + 'static,
{
    type Kind = Kind;
    type By = By;
    type Codec = A;
}

/// By the type's own `Save` and `Load`.
pub(crate) type Direct = Chosen<Same, Same, ()>;

/// A `T` that saves and loads as `S` says.
pub(crate) type Stored<T, S> = Through<T, <S as Storing<T>>::Codec, <S as Storing<T>>::Kind, <S as Storing<T>>::By>;

/// The lock file sees through a type of this name with four parameters.
pub(crate) struct Through<T, A, Kind, By>(pub(crate) T, PhantomData<fn(A, Kind, By)>);

/// Saves a borrowed value as `S` says.
pub(crate) fn borrowed<T, S: Storing<T>>(value: &T) -> impl Save {
    crate::impls::proxies::through::<_, S::Codec, S::Kind, S::By>(value)
}

impl<T, A: SaveAs<T, Kind, By>, Kind, By> Save for Through<T, A, Kind, By> {
    const __REFS: Refs = A::REFS;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        A::saved()
    }

    fn __save(&self, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        A::save(&self.0, writer, at)
    }
}

crate::engine::by_value!([T, A, Kind, By] Through<T, A, Kind, By>);

impl<T, A: LoadAs<T, Kind, Marked<By>>, Kind, By> Load for Through<T, A, Kind, By>
where
    Self: 'static,
{
    const __REFS: Refs = A::REFS;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        A::expected()
    }

    fn __load(reader: &mut Reader<'_>, at: Handle) -> Result<Self> {
        A::load(reader, at).map(|value| Self(value, PhantomData))
    }

    fn __walk(&mut self, walker: &mut Walker<'_>) {
        A::walk(&mut self.0, walker);
    }
}
