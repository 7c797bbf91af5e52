//! What derived code calls, so that an expansion holds no logic of its own.

use crate::context::LoadContext;
use crate::engine::{Reader, Save, SaveBatching, Writer, holding};
use crate::error::{Error, ErrorKind, GameError, Result};
use crate::schema::entries::{EnumEntry, RecordEntry, ReplacedEntry, VariantEntry};
use crate::schema::{Field, Handle};

#[allow(missing_docs)]
impl Writer<'_> {
    /// Starts a derived value.
    #[inline]
    pub fn enter(&mut self) -> Result<()> {
        self.budget.enter()
    }

    /// Ends it, with the error of the field that failed. Fields return none, which spares derived code a branch for each.
    #[inline]
    pub fn leave(&mut self) -> Result<()> {
        self.budget.leave();
        self.outcome()
    }

    #[inline]
    pub(crate) fn outcome(&mut self) -> Result<()> {
        if self.failure.is_none() { Ok(()) } else { self.take_failure("") }
    }

    /// The same for an enum's variant.
    #[inline]
    pub fn leave_variant(&mut self, name: &'static str) -> Result<()> {
        self.budget.leave();
        if self.failure.is_none() { Ok(()) } else { self.take_failure(name) }
    }

    #[cold]
    fn take_failure(&mut self, variant: &'static str) -> Result<()> {
        self.failure
            .take()
            .map_or(Ok(()), |error| Err(if variant.is_empty() { error } else { error.in_field(variant) }))
    }

    #[cold]
    fn fail(&mut self, error: Error, field: &'static str) {
        self.failure = Some(error.in_field(field));
    }

    /// Saves a field with this function, unless an earlier one has failed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field_with<T: ?Sized>(
        &mut self,
        save: impl FnOnce(&T, &mut Self, Handle) -> Result<()>,
        value: &T,
        field: Field,
        name: &'static str,
    ) {
        if self.failure.is_none()
            && let Err(error) = save(value, self, self.entries.handle(field))
        {
            self.fail(error, name);
        }
    }

    /// Writes the tag of one of `COUNT` variants, unless it is `BATCHED`, and returns that variant's handle.
    #[inline]
    pub fn variant<const COUNT: usize, const BATCHED: bool>(&mut self, at: Handle, tag: u32) -> Handle {
        match (BATCHED, COUNT <= 256) {
            (true, _) => {}
            (false, true) => self.put(self.entry::<EnumEntry>(at).tags, [tag as u8]),
            (false, false) => self.put(self.entry::<EnumEntry>(at).tags, tag.to_le_bytes()),
        }
        self.entry::<VariantEntry>(at.variant(tag)).record
    }

    /// Saves what putting the value into a batch has left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn out_of_line<T: Save + ?Sized>(&mut self, value: &T, at: Handle) -> Result<()> {
        if const { <T::__Batching>::LAYOUT.is_inline() } {
            <T::__Batching>::save::<true>(value, self, at)
        } else {
            value.__save(self, at)
        }
    }

    /// Saves a field, or if it is `BATCHED` what is out of line in it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn field<T: Save + ?Sized, const BATCHED: bool>(&mut self, value: &T, field: Field, name: &'static str) {
        if const { !BATCHED || !<T::__Batching>::LAYOUT.is_inline() } {
            self.save_field::<T, false>(value, field, name);
        } else if const { <T::__Batching>::LAYOUT.has_out_of_line() } && <T::__Batching>::has_out_of_line(value) {
            self.save_field::<T, true>(value, field, name);
        }
    }

    /// All fields of one type share this, which keeps derived code small and quick to compile.
    #[inline(never)]
    fn save_field<T: Save + ?Sized, const BATCHED: bool>(&mut self, value: &T, field: Field, name: &'static str) {
        if self.failure.is_some() {
            return;
        }
        let at = self.entries.handle(field);
        if let Err(error) =
            if BATCHED { <T::__Batching>::save::<true>(value, self, at) } else { value.__save(self, at) }
        {
            self.fail(error, name);
        }
    }
}

#[allow(missing_docs)]
impl Reader<'_> {
    /// Starts a derived value.
    #[inline]
    pub fn enter(&mut self) -> Result<()> {
        self.budget.enter()
    }

    #[inline]
    pub fn leave(&mut self) {
        self.budget.leave();
    }

    /// Runs `load`, which also builds `Parts` that today's value does not hold: helpers, and fields as they once were.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn holding<Parts, T>(&mut self, load: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        holding::<Parts, _, _>(self, load)
    }

    /// The version at which the derived value that has this handle is stored.
    #[inline]
    pub fn stored_version(&self, at: Handle) -> u32 {
        self.entry::<RecordEntry>(at).version
    }

    /// Loads the older type that a whole value is stored as. If that is derived too, it counts
    /// towards the depth in this one's stead, as it did when it was saved.
    pub fn older<T>(&mut self, load: impl FnOnce(&mut Self, Handle) -> Result<T>, at: Handle) -> Result<T> {
        let ReplacedEntry { older, is_older_derived, .. } = self.entry(at);
        if !is_older_derived {
            return load(self, older);
        }
        self.leave();
        let value = load(self, older)?;
        self.enter().map(|()| value)
    }
}

/// Adds a field's name to the path of its error.
#[inline]
pub fn in_field<T>(result: Result<T>, name: &'static str) -> Result<T> {
    match result {
        Err(error) => Err(error.in_field(name)),
        fine => fine,
    }
}

/// Runs a variant's code in a frame of its own, so that in a debug build a large enum's frame is
/// not the sum of them all.
#[cfg_attr(debug_assertions, inline)]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn in_variant<T>(name: &'static str, body: impl FnOnce() -> Result<T>) -> Result<T> {
    in_field(body(), name)
}

/// Stands where the plan, or a compile error, lets no call arrive.
#[cold]
pub fn unreachable<T>() -> T {
    unreachable!("derived code was called with a plan that is not its own")
}

/// Runs one of the game's expressions, in which `?` works on any error.
#[inline]
pub fn evaluate<T>(
    field: &'static str,
    origin: &'static str,
    body: impl FnOnce() -> Result<T, GameError>,
) -> Result<T> {
    body().map_err(|error| explain(Error::custom(error), field, origin))
}

#[cold]
pub(super) fn explain(error: Error, field: &str, origin: &str) -> Error {
    let error = error.while_doing(format_args!("in `{origin}`"));
    if field.is_empty() { error } else { error.in_field(field) }
}

/// A field that is filled by `Default` when it is not stored.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no default, and this field is not always stored",
    label = "this type does not implement `Default`",
    note = "give a value: `#[since(N, default = ...)]` or `#[save(skip = ...)]`; or implement `Default`"
)]
pub trait Fallback {
    /// The default value.
    fn fallback() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> Fallback for T {
    #[inline]
    fn fallback() -> Self {
        T::default()
    }
}

/// Finds the default of an optional field's old type, which need not have one.
pub struct MaybeDefault<T>(std::marker::PhantomData<T>);

impl<T> MaybeDefault<T> {
    /// The only value.
    pub const NEW: Self = Self(std::marker::PhantomData);
}

impl<T: Default> MaybeDefault<T> {
    /// The default.
    pub fn value(&self) -> Option<T> {
        Some(T::default())
    }
}

/// Where a call of `value` ends up if the type has no default.
pub struct NoDefault;

impl NoDefault {
    /// Nothing.
    pub fn value<T>(&self) -> Option<T> {
        None
    }
}

impl<T> std::ops::Deref for MaybeDefault<T> {
    type Target = NoDefault;

    fn deref(&self) -> &NoDefault {
        &NoDefault
    }
}

/// Runs an optional field's conversion.
#[inline]
pub fn convert_optional(may_fail: bool, convert: impl FnOnce() -> Result<()>) -> Result<()> {
    convert().or_else(|error| if may_fail { Ok(()) } else { Err(error) })
}

/// Takes a field's value for a step. Only a lenient load can find it gone.
#[inline]
pub fn need<T>(value: &mut Option<T>, field: &'static str) -> Result<T> {
    value.take().ok_or_else(|| unavailable(field))
}

#[cold]
fn unavailable(field: &str) -> Error {
    Error::new(
        ErrorKind::Mismatch,
        format_args!(
            "a missing field's default uses `{field}` as it was before that step, which this file no longer has"
        ),
    )
}

/// Runs a value's `on_load`.
#[inline]
pub fn on_load<T>(
    value: &mut T,
    context: &mut LoadContext<'_>,
    hook: impl FnOnce(&mut T, &mut LoadContext<'_>) -> Result<()>,
) -> Result<()> {
    if context.runs_hooks { hook(value, context) } else { Ok(()) }
}
