//! A value of any type, and how two are compared.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Also a `bool`, a `char`, an id, and the bits of a float or a handle.
    Unsigned(u128),
    Signed(i128),
    Text(Rc<str>),
    /// Anything whose parts have an order, an option included. A map's entry is a list of two.
    List(Vec<Value>),
    /// A collection whose order is not state.
    Set(Vec<Value>),
    /// A struct or an enum's variant, by its id. Fields are in the order of their ids.
    Variant(usize, Vec<Value>),
    Arena(Vec<Value>, Box<Slots>),
    /// A position among the state's objects.
    Strong(usize),
    Weak(Option<usize>),
    /// A key that is the address of the pointer inside it.
    Address(Box<Value>),
    /// A number that did not fit its new type, which fails a load.
    Unfit,
    /// A dropped variant, until the collection or the option around it has let it go.
    Gone,
}

/// Where an arena's elements are. Each pair is a slot and its generation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slots {
    pub occupied: Vec<(u32, u32)>,
    /// In the order in which they were emptied.
    pub vacant: Vec<(u32, u32)>,
    /// An element to insert and remove, since that is the only way to make a vacant slot.
    pub filler: Option<Value>,
}

impl Value {
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::List(parts) | Self::Set(parts) | Self::Variant(_, parts) | Self::Arena(parts, _) => parts,
            Self::Address(pointer) => std::slice::from_ref(pointer),
            _ => &[],
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Value] {
        match self {
            Self::List(parts) | Self::Set(parts) | Self::Variant(_, parts) | Self::Arena(parts, _) => parts,
            Self::Address(pointer) => std::slice::from_mut(pointer),
            _ => &mut [],
        }
    }

    pub fn part(&self, index: usize) -> &Value {
        &self.parts()[index]
    }

    pub fn variant(&self) -> usize {
        let Self::Variant(id, _) = self else { panic!("{self:?} is not a variant") };
        *id
    }

    pub fn unsigned(&self) -> u128 {
        let Self::Unsigned(number) = self else { panic!("{self:?} is not unsigned") };
        *number
    }

    pub fn signed(&self) -> i128 {
        let Self::Signed(number) = self else { panic!("{self:?} is not signed") };
        *number
    }

    pub fn text(&self) -> &str {
        let Self::Text(text) = self else { panic!("{self:?} is not text") };
        text
    }

    /// The object that a pointer leads to.
    pub fn object(&self) -> Option<usize> {
        match self {
            Self::Strong(object) | Self::Weak(Some(object)) => Some(*object),
            Self::Address(pointer) => pointer.object(),
            _ => None,
        }
    }

    /// Visits this value and all inside it, parents first. It follows no pointer.
    pub fn visit<'a>(&'a self, visit: &mut dyn FnMut(&'a Value)) {
        visit(self);
        self.parts().iter().for_each(|part| part.visit(visit));
    }

    pub fn visit_mut(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        visit(self);
        self.parts_mut().iter_mut().for_each(|part| part.visit_mut(visit));
    }

    pub fn is_unfit(&self) -> bool {
        matches!(self, Self::Unfit) || self.parts().iter().any(Self::is_unfit)
    }

    /// A hash of what can be seen of a value without following a pointer.
    pub fn fingerprint(&self) -> u64 {
        let wide = |bits: u128| mix(bits as u64, (bits >> 64) as u64);
        match self {
            Self::Unsigned(number) => wide(*number),
            Self::Signed(number) => wide(*number as u128),
            Self::Text(text) => text.bytes().fold(1, |hash, byte| mix(hash, byte.into())),
            Self::List(parts) => fingerprint(2, parts),
            Self::Set(parts) => parts.iter().fold(3, |sum, part| sum.wrapping_add(mix(3, part.fingerprint()))),
            Self::Variant(id, fields) => fingerprint(mix(4, *id as u64), fields),
            Self::Arena(elements, slots) => {
                let handles = slots.occupied.iter().map(|&(slot, generation)| mix(slot.into(), generation.into()));
                fingerprint(handles.fold(5, mix), elements)
            }
            Self::Strong(_) | Self::Weak(_) | Self::Address(_) | Self::Unfit | Self::Gone => 6,
        }
    }

    /// Where two values first differ, and how.
    fn difference(&self, actual: &Self) -> Option<String> {
        if self == actual {
            return None;
        }
        let parts = self.parts().iter().zip(actual.parts()).enumerate();
        let inside = parts
            .filter(|_| self.outline() == actual.outline())
            .find_map(|(index, (expected, actual))| Some(format!("[{index}]{}", expected.difference(actual)?)));
        inside.or_else(|| Some(format!(": expected {:.200}, found {:.200}", self.outline(), actual.outline())))
    }

    fn outline(&self) -> String {
        match self {
            Self::List(parts) | Self::Set(parts) => format!("{} parts", parts.len()),
            Self::Variant(id, _) => format!("variant {id}"),
            Self::Arena(_, slots) => format!("an arena of {:?}", slots.occupied),
            _ => format!("{self:?}"),
        }
    }
}

pub fn fingerprint(seed: u64, values: &[Value]) -> u64 {
    values.iter().fold(seed, |hash, value| mix(hash, value.fingerprint()))
}

fn mix(hash: u64, next: u64) -> u64 {
    let scramble = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9).wrapping_add(0x9e37_79b9);
    scramble(scramble(scramble(hash) ^ next))
}

/// Everything that is saved: a value, and the objects that its pointers lead to.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub root: Value,
    pub objects: Vec<Value>,
}

impl State {
    /// The objects that the root owns, however indirectly.
    fn owned(&self) -> BTreeSet<usize> {
        let (mut owned, mut waiting) = (BTreeSet::new(), vec![&self.root]);
        while let Some(owner) = waiting.pop() {
            owner.visit(&mut |value| match value {
                Value::Strong(object) if owned.insert(*object) => waiting.push(&self.objects[*object]),
                _ => {}
            });
        }
        owned
    }

    /// Visits every value that a save holds.
    pub fn visit<'a>(&'a self, visit: &mut dyn FnMut(&'a Value)) {
        self.root.visit(visit);
        self.owned().into_iter().for_each(|object| self.objects[object].visit(visit));
    }

    pub fn visit_mut(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        std::iter::once(&mut self.root).chain(&mut self.objects).for_each(|value| value.visit_mut(visit));
    }

    /// Clears each `Weak` to an object without an owner, and drops each entry whose key is dead.
    /// Returns whether there was any.
    pub fn forget_unowned(&mut self) -> bool {
        let (owned, mut has_forgotten) = (self.owned(), false);
        let is_dead = |pointer: &Value| pointer.object().is_none_or(|object| !owned.contains(&object));
        let has_dead_key = |entry: &Value| matches!(entry.parts(), [key @ Value::Address(_), _] if is_dead(key));
        self.visit_mut(&mut |value| match value {
            Value::Weak(Some(_)) if is_dead(value) => (*value, has_forgotten) = (Value::Weak(None), true),
            Value::List(entries) | Value::Set(entries) if entries.iter().any(has_dead_key) => {
                entries.retain(|entry| !has_dead_key(entry));
                has_forgotten = true;
            }
            _ => {}
        });
        has_forgotten
    }

    /// One form for all states that a game could not tell apart by reading them.
    pub fn canonical(mut self) -> Self {
        self.visit_mut(&mut |value| match value {
            Value::Set(parts) => parts.sort_by_cached_key(Value::fingerprint),
            Value::Arena(_, slots) => (slots.vacant, slots.filler) = (Vec::new(), None),
            _ => {}
        });
        let (mut numbers, mut values) = (BTreeMap::new(), vec![self.root]);
        let mut next = 0;
        while next < values.len() && !self.objects.is_empty() {
            let mut met = Vec::new();
            values[next].visit_mut(&mut |value| {
                if let Value::Strong(object) | Value::Weak(Some(object)) = value {
                    let fresh = numbers.len();
                    *object = *numbers.entry(*object).or_insert_with(|| {
                        met.push(std::mem::replace(&mut self.objects[*object], Value::Unfit));
                        fresh
                    });
                }
            });
            values.extend(met);
            next += 1;
        }
        Self { root: values.remove(0), objects: values }
    }

    /// Where two canonical states first differ, and how.
    pub fn difference(&self, actual: &Self) -> Option<String> {
        self.root.difference(&actual.root).map(|difference| format!("root{difference}")).or_else(|| {
            let mut objects = self.objects.iter().zip(&actual.objects).enumerate();
            objects.find_map(|(number, (expected, actual))| Some(format!("#{number}{}", expected.difference(actual)?)))
        })
    }
}
