//! The expressions, hooks and drops of generated types. Each is logged, and may be told to fail.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;
use savegame::content::{Content, Id, Missing};
use savegame::{Error, LoadContext, Result};

use super::{Building, Item, Mirror, Showing};
use crate::model::{Family, ITEMS, Value, fingerprint};

/// One release of a family, as a running program.
pub struct Game {
    family: Rc<Family>,
    pub content: Content,
    /// The same without its last few items, whose holders a load removes.
    pub reduced_content: Content,
    /// By the model's number for each item, which no release changes.
    names: Vec<String>,
    ids: Vec<Id<Item>>,
}

/// Something that a game's own code saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event {
    pub happening: Happening,
    /// The id of the expression, or of the variant that the value has.
    pub id: usize,
    pub fingerprint: u64,
    pub could_fail: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Happening {
    Expression,
    Adapter,
    Helper,
    Hook,
    Drop,
}

#[derive(Default)]
struct Running {
    game: Option<Rc<Game>>,
    log: Option<Vec<Event>>,
    /// How many attempts succeed. All later ones fail, since a load may try an object twice.
    successes_left: Option<usize>,
    salt: u64,
}

thread_local! {
    static RUNNING: RefCell<Running> = RefCell::default();
}

impl Game {
    /// Each release registers the items in another order, and renames some.
    pub fn new(family: &Rc<Family>, release: usize) -> Rc<Self> {
        let renames = |item: usize, release: usize| (1..=release).filter(|by| item.is_multiple_of(by + 1)).count();
        let name = |item, release| format!("item{item}{}", "+".repeat(renames(item, release)));
        let names: Vec<_> = (0..ITEMS).map(|item| name(item, release)).collect();

        let mut shuffled = names.clone();
        Rng::with_seed(release as u64).shuffle(&mut shuffled);
        let [content, reduced_content] =
            [(ITEMS, Missing::Fail), (ITEMS - 4, Missing::Remove)].map(|(count, policy)| {
                let mut builder = Content::builder();
                for name in &shuffled[..count] {
                    builder.register::<Item>(name);
                }
                builder.add_mod("base", release as u32).on_missing::<Item>(policy);
                for by in 1..=release {
                    let pairs: Vec<_> = (0..ITEMS).map(|item| (name(item, by - 1), name(item, by))).collect();
                    let pairs: Vec<_> =
                        pairs.iter().filter(|(old, new)| old != new).map(|(a, b)| (&**a, &**b)).collect();
                    builder.add_renames::<Item>("base", &by.to_string(), &pairs);
                }
                builder.build().expect("the content is sound")
            });
        let ids = names.iter().map(|name| content.id(name).expect("it is registered")).collect();
        Rc::new(Self { family: Rc::clone(family), content, reduced_content, names, ids })
    }

    /// Makes this the game that generated code is part of.
    pub fn enter(self: &Rc<Self>) {
        RUNNING.with_borrow_mut(|running| running.game = Some(Rc::clone(self)));
    }

    pub(super) fn current() -> Rc<Self> {
        RUNNING.with_borrow(|running| running.game.clone()).expect("a game is running")
    }

    pub fn item_named(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    pub(super) fn id(&self, item: usize) -> Id<Item> {
        self.ids[item]
    }

    pub(super) fn item(&self, id: Id<Item>) -> usize {
        self.ids.iter().position(|&known| known == id).unwrap_or(usize::MAX)
    }

    /// Logs what happens during `work`. If `successes` is given, only that many attempts succeed.
    pub fn observe<T>(successes: Option<usize>, work: impl FnOnce() -> T) -> (T, Vec<Event>) {
        RUNNING.with_borrow_mut(|running| (running.log, running.successes_left) = (Some(Vec::new()), successes));
        let result = work();
        (result, RUNNING.with_borrow_mut(|running| running.log.take()).unwrap_or_default())
    }

    /// Gives the hash maps that are made from now on another order.
    pub fn change_salt() {
        RUNNING.with_borrow_mut(|running| running.salt += 1);
    }

    pub(super) fn salt() -> u64 {
        RUNNING.with_borrow(|running| running.salt)
    }
}

fn log(happening: Happening, id: usize, values: &[Value], could_fail: bool) -> Result<()> {
    RUNNING.with_borrow_mut(|running| {
        let Some(log) = &mut running.log else { return Ok(()) };
        log.push(Event { happening, id, fingerprint: fingerprint(0, values), could_fail });
        if let Some(left) = running.successes_left.as_mut().filter(|_| could_fail) {
            *left = left.checked_sub(1).ok_or_else(|| Error::custom("the game refuses this value"))?;
        }
        Ok(())
    })
}

fn log_value(happening: Happening, value: &dyn Mirror, could_fail: bool) -> Result<()> {
    if RUNNING.with_borrow(|running| running.log.is_none()) {
        return Ok(());
    }
    let value = value.show(&mut Showing::shallow());
    let id = if let Value::Variant(id, _) = value { id } else { 0 };
    log(happening, id, &[value], could_fail)
}

pub fn note(happening: Happening, value: &dyn Mirror) {
    log_value(happening, value, false).expect("it cannot fail");
}

pub fn attempt(happening: Happening, value: &dyn Mirror) -> Result<()> {
    log_value(happening, value, true)
}

pub fn hook(value: &mut impl Mirror, _: &mut LoadContext<'_>) -> Result<()> {
    attempt(Happening::Hook, value)
}

fn evaluate(expression: usize, inputs: &[&dyn Mirror], could_fail: bool) -> Result<Value> {
    let inputs = Showing::shallow().all(inputs);
    log(Happening::Expression, expression, &inputs, could_fail)?;
    Ok(Game::current().family.evaluate(expression, &inputs))
}

fn from_value<T: Mirror>(value: &Value) -> T {
    T::build(value, &mut Building::new(&[]))
}

pub fn call<T: Mirror>(expression: usize, inputs: &[&dyn Mirror]) -> T {
    from_value(&evaluate(expression, inputs, false).expect("it cannot fail"))
}

pub fn try_call<T: Mirror>(expression: usize, inputs: &[&dyn Mirror]) -> Result<T> {
    match evaluate(expression, inputs, true) {
        Ok(value) => Ok(from_value(&value)),
        Err(error) => Err(error),
    }
}

pub fn copy<T: Mirror>(value: &T) -> T {
    from_value(&value.show(&mut Showing::shallow()))
}

pub fn into_vec<T>(value: T) -> Vec<T> {
    vec![value]
}

#[macro_export]
macro_rules! note_drops {
    ($type:ty) => {
        impl Drop for $type {
            fn drop(&mut self) {
                note(Happening::Drop, self);
            }
        }
    };
}

/// Makes a `Carrier` a helper: for a skipped field, for what an expression gives, or only for old files.
#[macro_export]
macro_rules! helper {
    ($owner:ty, $carrier:ty, field $field:ident) => {
        helper!(@save $owner, $carrier, |owner| copy(&owner.$field));
        helper!(@load $owner, $carrier, |owner, state| owner.$field = state);
    };
    ($owner:ty, $carrier:ty, call $expression:literal) => {
        helper!(@save $owner, $carrier, |_owner| call($expression, &[]));
        helper!($owner, $carrier, removed);
    };
    ($owner:ty, $carrier:ty, removed) => {
        helper!(@load $owner, $carrier, |_owner, _state| ());
    };
    (@save $owner:ty, $carrier:ty, |$value:ident| $state:expr) => {
        impl SaveHelper<$owner> for $carrier {
            fn save($value: &$owner, _: &mut SaveContext<'_>) -> savegame::Result<Self> {
                Ok(Self($state))
            }
        }
    };
    (@load $owner:ty, $carrier:ty, |$value:ident, $state:ident| $restore:expr) => {
        impl LoadHelper<$owner> for $carrier {
            fn load(self, $value: &mut $owner, _: &mut LoadContext<'_>) -> savegame::Result<()> {
                let (outcome, $state) = (attempt(Happening::Helper, &self.0), self.0);
                $restore;
                outcome
            }
        }
    };
}

/// Converts a struct of one field to and from a tuple of one.
#[macro_export]
macro_rules! proxy {
    ($type:ty, $field:tt: $inner:ty) => {
        impl From<&$type> for ($inner,) {
            fn from(value: &$type) -> Self {
                (copy(&value.$field),)
            }
        }

        impl From<($inner,)> for $type {
            fn from(proxy: ($inner,)) -> Self {
                Self { $field: proxy.0 }
            }
        }
    };
}
