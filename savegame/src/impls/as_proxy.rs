//! The adapter that stores a value through conversions to and from a proxy.

use std::any::type_name;
use std::fmt::Debug;
use std::marker::PhantomData;

use super::store_as::{Adapted, LoadAs, Marked, SaveAs, Unmarked};
use crate::engine::{Load, OnStack, Reader, Refs, Save, Walker, Writer};
use crate::error::{Error, Result};
use crate::schema::{Expected, Handle, Name, Saved};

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
