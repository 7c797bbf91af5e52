//! Values that exist only during a save or a load, and store what their owner's fields cannot.

use crate::context::{LoadContext, SaveContext};
use crate::engine::{Load, Reader, Save, Writer, holding};
use crate::error::Result;
use crate::schema::Handle;

/// The saving half of a helper: a value that is built from its owner, and stored after its fields.
///
/// `#[save(helper = H)]` on the owner registers this and [`LoadHelper`] at once. `H` is an ordinary
/// derived type, with a history and targets of its own.
///
/// ```
/// use savegame::{Load, LoadContext, LoadHelper, Loader, Result, Save, SaveContext, SaveHelper, Saver};
///
/// /// A physics engine, which owns the state of every body.
/// struct Physics { speeds: Vec<f32> }
///
/// #[derive(Save, Load)]
/// #[save(helper = Motion)]
/// struct Cart {
///     #[save(skip)]
///     body: usize,
/// }
///
/// #[derive(Save, Load)]
/// struct Motion { speed: f32 }
///
/// impl SaveHelper<Cart> for Motion {
///     fn save(cart: &Cart, cx: &mut SaveContext) -> Result<Self> {
///         Ok(Self { speed: cx.get::<Physics>()?.speeds[cart.body] })
///     }
/// }
///
/// impl LoadHelper<Cart> for Motion {
///     fn load(self, cart: &mut Cart, cx: &mut LoadContext) -> Result<()> {
///         let physics = cx.get::<Physics>()?;
///         cart.body = physics.speeds.len();
///         physics.speeds.push(self.speed);
///         Ok(())
///     }
/// }
///
/// let bytes = Saver::new().context(Physics { speeds: vec![0.0, 2.5] }).to_bytes(&Cart { body: 1 })?;
/// let mut loader = Loader::new().context(Physics { speeds: Vec::new() });
/// let (cart, _) = loader.from_bytes::<Cart>(&bytes)?;
/// assert_eq!(loader.context_mut::<Physics>().unwrap().speeds[cart.body], 2.5);
/// # Ok::<(), savegame::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a helper that can save `{Owner}`",
    label = "implement `SaveHelper<{Owner}>` for this type"
)]
pub trait SaveHelper<Owner: ?Sized>: Save + Sized {
    /// Builds the helper. It may be called more than once for an entry of a hash map or set.
    ///
    /// # Errors
    ///
    /// Return [`Error::custom`](crate::Error::custom) to fail the save.
    fn save(owner: &Owner, cx: &mut SaveContext<'_>) -> Result<Self>;
}

/// The loading half of a helper. [`SaveHelper`] has an example.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a helper that can load `{Owner}`",
    label = "implement `LoadHelper<{Owner}>` for this type"
)]
pub trait LoadHelper<Owner>: Load {
    /// Runs after the owner's history and before its `on_load`, if the file holds this helper.
    ///
    /// The rest of the world is not loaded yet: defer any work that needs it.
    ///
    /// # Errors
    ///
    /// Return [`Error::custom`](crate::Error::custom) to fail the load.
    fn load(self, owner: &mut Owner, cx: &mut LoadContext<'_>) -> Result<()>;
}

/// Builds a helper, and saves it as its owner's hidden field.
#[inline]
pub fn save_helper<H: SaveHelper<Owner>, Owner: ?Sized>(
    owner: &Owner,
    writer: &mut Writer<'_>,
    at: Handle,
) -> Result<()> {
    holding::<H, _, _>(writer, |writer| {
        let helper = H::save(owner, &mut writer.context)?;
        writer.behind_proxy(H::__REFS, |writer| helper.__save(writer, at))
    })
}

/// Hands a loaded helper its owner. `name` is the hidden field's, for errors.
#[inline]
pub fn run_helper<H: LoadHelper<Owner>, Owner>(
    helper: H,
    owner: &mut Owner,
    reader: &mut Reader<'_>,
    name: &'static str,
) -> Result<()> {
    if !reader.context.runs_hooks {
        return Ok(());
    }
    helper.load(owner, &mut reader.context).map_err(|error| error.in_field(name))
}
