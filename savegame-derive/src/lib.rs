//! The `Save` and `Load` derives. Use them through the `savegame` crate, which documents them.
//!
//! Both go through the same steps: `parse` builds the `model`, `check` finds its mistakes, and
//! `expand` writes the impl.

mod check;
#[cfg(feature = "dynamic")]
mod dynamic;
mod errors;
mod expand;
mod model;
mod names;
mod parse;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use errors::Errors;
use expand::Direction;

/// Derives `Save` for a struct or an enum of any shape.
///
/// It reads the same attributes as the [`Load`](derive@Load) derive, which lists them. Alone, it
/// suits a type that borrows what it saves.
///
/// ```
/// #[derive(savegame::Save)]
/// struct Summary<'a> { name: &'a str, levels: &'a [u8] }
///
/// #[derive(savegame::Load)]
/// struct Owned { name: String, levels: Vec<u8> }
///
/// let bytes = savegame::to_bytes(&Summary { name: "Wren", levels: &[1, 2] })?;
/// assert_eq!(savegame::from_bytes::<Owned>(&bytes)?.name, "Wren");
/// # Ok::<(), savegame::Error>(())
/// ```
#[proc_macro_derive(Save, attributes(save, since, until, removed, migrate, target))]
pub fn derive_save(input: TokenStream) -> TokenStream {
    derive(&parse_macro_input!(input), Direction::Save).into()
}

/// Derives `Load` for a struct or an enum of any shape, from saves of today's and every earlier version.
///
/// ```
/// use savegame::{Load, Save};
///
/// #[derive(Save)]
/// struct FirstRelease { hp: u8, armor: u8 }
///
/// #[derive(Save, Load)]
/// #[removed(3, armor: u8)]
/// #[migrate(4, health *= 10)]
/// struct Player {
///     #[until(2, name = "hp", ty = u8)]
///     health: u32,
///     #[since(3, default = u32::from(armor) * 2)]
///     defence: u32,
/// }
///
/// let player: Player = savegame::from_bytes(&savegame::to_bytes(&FirstRelease { hp: 30, armor: 4 })?)?;
/// assert_eq!((player.health, player.defence), (300, 8));
/// # Ok::<(), savegame::Error>(())
/// ```
///
/// A type's version is the highest number in its attributes, or 1. Each N below is the version in
/// which that change was made. Reordering named fields, adding or reordering variants, and renaming
/// a type need no attribute. Any other change without one fails the load, and the error says what
/// to write.
///
/// | On | Attribute | Meaning for a file older than N |
/// |---|---|---|
/// | field | `#[since(N)]`, `#[since(N, default = expr)]` | Absent: takes `Default`, or `expr` |
/// | field, variant | `#[until(N, name = "old")]` | Stored under that name |
/// | field, type | `#[until(N, ty = Old)]`, optionally `convert = f` | Stored as `Old`; converted by `TryFrom`, element by element, or by `f` |
/// | field | `#[until(N, with = Adapter)]` | Stored through that adapter |
/// | struct, variant | `#[removed(N, a, b: Type)]` | Has these fields; expressions can use the typed ones |
/// | struct, variant | `#[removed(N, child.a: Type)]` | Expressions can use the field that `child` has removed |
/// | enum | `#[removed(N, Ghost => _)]` | Has this variant, which goes with the `Option`, entry or element around it |
/// | enum | `#[removed(N, Say(text: String) => Talk { text, ttl: 0 })]` | Has this variant, which becomes that one |
/// | struct, variant | `#[migrate(N, expr)]` | Runs `expr` |
/// | type | `#[save(oldest = N)]` | Refused as too old |
///
/// Steps replay in order. In each, defaults run first, then every `until`, then migrations.
/// Expressions see the fields as local variables (`_0`, `_1` in a tuple), may use `?`, and get the
/// `LoadContext` when written as `|cx| ...`.
///
/// | On | Attribute | Meaning |
/// |---|---|---|
/// | field | `#[target]` | Holds references, such as `Targeter`s |
/// | field | `#[save(skip)]`, `#[save(skip = expr)]` | Not stored: takes `Default`, or `expr` |
/// | field | `#[save(optional)]` | May be absent from any file |
/// | field | `#[save(merge = f)]` | On a map, `f(&mut total, more)` joins the values of keys that have become equal |
/// | field, type | `#[save(with = Adapter)]` | Stored through an adapter |
/// | field | `#[save(serde)]` | Stored through serde's traits (feature `serde`) |
/// | type | `#[save(transparent)]` | Stored as its one field |
/// | type | `#[save(remote = other::Type)]` | Makes this type the adapter of one with the same public fields |
/// | type | `#[save(serde_element)]` | Gets serde's traits, for a container under `SerdeAround` (feature `serde`) |
/// | type | `#[save(helper = H)]`, `#[save(helper(H, since = N, until = M))]` | Stores a `SaveHelper` with each value |
/// | type | `#[save(on_load = path)]` | Calls `fn(&mut self, &mut LoadContext) -> Result<()>` on each loaded value |
/// | type | `#[save(bound = "T: Trait")]` | Replaces the inferred bounds |
/// | type | `#[save(crate = path)]` | Where `savegame` is, if renamed |
#[proc_macro_derive(Load, attributes(save, since, until, removed, migrate, target))]
pub fn derive_load(input: TokenStream) -> TokenStream {
    derive(&parse_macro_input!(input), Direction::Load).into()
}

/// Lets a trait's objects be saved and loaded, behind a `Box`, an `Rc`, an `Arc` or a `Weak`.
///
/// | On | Attribute | Meaning |
/// |---|---|---|
/// | a trait | `#[savegame::dynamic]` | Each `impl` of it needs the attribute too |
/// | an `impl` | `#[savegame::dynamic("burn")]` | The type, which derives `Save` and `Load`, is stored under that name |
/// | an `impl` | `#[savegame::dynamic("burn", was = "fire")]` | It also loads what was stored as `fire`. Repeat `was` for each old name |
/// | either | `crate = path` | Where `savegame` is, if renamed |
///
/// The guide's page on trait objects has an example.
#[cfg(feature = "dynamic")]
#[proc_macro_attribute]
pub fn dynamic(arguments: TokenStream, item: TokenStream) -> TokenStream {
    dynamic::attribute(arguments.into(), parse_macro_input!(item)).into()
}

fn derive(input: &DeriveInput, direction: Direction) -> proc_macro2::TokenStream {
    let errors = Errors::default();
    let model = parse::container(input, &errors);
    check::container(&model, &errors);
    match errors.into_tokens() {
        None if direction == Direction::Save => expand::implementation(&model, direction),
        None => [expand::implementation(&model, direction), expand::warnings::warnings(&model)].into_iter().collect(),
        Some(errors) => expand::stub(&model, direction, &errors),
    }
}
