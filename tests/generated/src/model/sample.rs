//! Random values of a shape.

use std::collections::HashSet;

use fastrand::Rng;

use super::{Collection, Def, ENTITIES, ITEMS, Integer, Shape, Slots, State, Unique, Value};

/// The size at which a block is cut.
const BLOCK: usize = 1 << 20;

/// What kind of value to make.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The length of the outermost collections.
    pub outer: usize,
    /// The length of one collection further in, if it is to be long.
    pub inner: Option<usize>,
    /// About how many options, elements and objects each outermost element holds.
    pub fuel: i32,
    /// How often an option or a collection is empty while there is fuel.
    pub emptiness: f64,
    /// The longest that any other collection is. With 1, recursive types go deep.
    pub width: usize,
    /// How often an integer is outside 1 to 100, which every type holds.
    pub large_numbers: f64,
    /// Whether to fill some blocks, so that one ends among the other values.
    pub is_padded: bool,
    /// Whether keys may differ in nothing but a skipped field. Otherwise those fields have their defaults.
    pub has_lookalike_keys: bool,
}

impl Plan {
    pub fn small() -> Self {
        Self {
            outer: 2,
            inner: None,
            fuel: 4,
            emptiness: 0.3,
            width: 3,
            large_numbers: 1.0,
            is_padded: false,
            has_lookalike_keys: false,
        }
    }
}

pub fn sample(defs: &[Def], shape: &Shape, plan: &Plan, seed: u64) -> State {
    let mut sampler = Sampler {
        defs,
        plan,
        rng: Rng::with_seed(seed),
        fuel: plan.fuel,
        outer_left: 2,
        inner: plan.inner,
        is_nested: false,
        is_in_cell: false,
        is_filler: false,
        serial: 0,
        objects: Vec::new(),
    };
    let root = sampler.value(shape);
    State { root, objects: sampler.objects.into_iter().map(|(_, value)| value.expect("it is finished")).collect() }
}

struct Sampler<'a> {
    defs: &'a [Def],
    plan: &'a Plan,
    rng: Rng,
    fuel: i32,
    /// How many more collections may have the outer length.
    outer_left: u32,
    inner: Option<usize>,
    is_nested: bool,
    is_in_cell: bool,
    is_filler: bool,
    serial: u128,
    /// Each has no value until it is finished.
    objects: Vec<(&'a Shape, Option<Value>)>,
}

impl<'a> Sampler<'a> {
    fn value(&mut self, shape: &'a Shape) -> Value {
        match shape {
            Shape::Bool => Value::Unsigned(self.rng.bool().into()),
            Shape::Integer(integer) => self.integer(*integer),
            Shape::F32 => Value::Unsigned(self.float(|float| (float as f32).to_bits().into(), u32::MAX.into())),
            Shape::F64 => Value::Unsigned(self.float(f64::to_bits, u64::MAX)),
            Shape::Char => Value::Unsigned(self.char().into()),
            Shape::Text { capacity } => self.text(*capacity),
            Shape::Target if self.rng.u8(..5) == 0 => Value::Unsigned(Shape::NULL_TARGET),
            Shape::Target => Value::Unsigned((self.rng.u128(..4) * 2 + 1) << 32 | self.rng.u128(..600)),
            Shape::Id => Value::Unsigned(self.rng.u128(..ITEMS as u128)),
            Shape::Entity => Value::Unsigned(self.rng.u128(1..=ENTITIES as u128)),
            Shape::Roster | Shape::False => Value::Unsigned(0),
            Shape::Serial => {
                self.serial += 1;
                Value::Unsigned(self.serial)
            }
            Shape::Padding => self.padding(),
            Shape::Option(value) => Value::List(self.spend().then(|| self.value(value)).into_iter().collect()),
            Shape::Collection(collection) if collection.is_ordered => Value::List(self.elements(collection)),
            Shape::Collection(collection) => Value::Set(self.elements(collection)),
            Shape::Array(element, len) => Value::List(self.values(std::iter::repeat_n(&**element, *len))),
            Shape::Tuple(parts) => Value::List(self.values(parts)),
            Shape::Struct(fields) => Value::List(self.values(fields.iter().map(|(_, shape)| shape))),
            Shape::Enum(variants) => {
                let variant = self.rng.usize(..variants.len());
                Value::Variant(variant, self.values(&variants[variant].1))
            }
            Shape::Arena(element) => self.arena(element),
            Shape::Strong(pointee) => Value::Strong(self.object(pointee, false)),
            Shape::Weak(pointee) => Value::Weak(self.spend().then(|| self.object(pointee, self.is_in_cell))),
            Shape::Address(pointer) => Value::Address(self.value(pointer).into()),
            Shape::Cell(inner) => self.with_cell(true, inner),
            Shape::Tagged(inner) | Shape::Looped(inner) | Shape::Bridged(inner) => self.value(inner),
            Shape::Around(inner) | Shape::BySide(inner) => self.value(inner),
            Shape::Derived(def) => self.derived(&self.defs[*def]),
        }
    }

    fn values(&mut self, shapes: impl IntoIterator<Item = &'a Shape>) -> Vec<Value> {
        shapes.into_iter().map(|shape| self.value(shape)).collect()
    }

    /// Whether to make something that could be left out.
    fn spend(&mut self) -> bool {
        let is_made = self.fuel > 0 && self.rng.f64() >= self.plan.emptiness;
        self.fuel -= i32::from(is_made);
        is_made
    }

    fn integer(&mut self, Integer { is_signed, bits, has_zero }: Integer) -> Value {
        let pattern = match self.rng.u8(..8) {
            _ if self.is_filler || self.rng.f64() >= self.plan.large_numbers => self.rng.u128(1..=100),
            0 => [0, u128::MAX, 1 << (bits - 1), (1 << (bits - 1)) - 1][self.rng.usize(..4)],
            1..4 => self.rng.u128(..) >> self.rng.u32(128 - bits..128),
            _ => self.rng.u128(..),
        };
        let spare = 128 - bits;
        let high = if pattern << spare == 0 && !has_zero { 1 << spare } else { pattern << spare };
        if is_signed { Value::Signed(high as i128 >> spare) } else { Value::Unsigned(high >> spare) }
    }

    fn float(&mut self, to_bits: fn(f64) -> u64, any_bits: u64) -> u128 {
        u128::from(match self.rng.u8(..8) {
            0 => to_bits([0.0, -0.0, f64::INFINITY, 1.0][self.rng.usize(..4)]),
            1 => any_bits - self.rng.u64(..1000),
            2 => self.rng.u64(..=any_bits),
            _ => to_bits(f64::from(self.rng.i16(..)) / 256.0),
        })
    }

    fn char(&mut self) -> char {
        if self.rng.u8(..4) == 0 { self.rng.char(..) } else { self.rng.alphanumeric() }
    }

    fn text(&mut self, capacity: usize) -> Value {
        let mut text: String = (0..self.rng.usize(..9)).map(|_| self.char()).collect();
        text.truncate(text.floor_char_boundary(capacity));
        if capacity < usize::MAX && self.rng.bool() {
            text.push_str(&"x".repeat(capacity - text.len()));
        }
        Value::Text(text.into())
    }

    /// A whole block or none, then nearly one. The short last string varies when the writer next looks
    /// at the block's size.
    fn padding(&mut self) -> Value {
        let (last, room) = (self.rng.usize(..40_000), self.rng.usize(..3000));
        let lengths = [BLOCK * self.rng.usize(..2), BLOCK - last - room, last];
        let strings = lengths.into_iter().filter(|_| self.plan.is_padded);
        Value::List(strings.map(|len| Value::Text("p".repeat(len).into())).collect())
    }

    fn derived(&mut self, def: &'a Def) -> Value {
        let has_fuel = self.fuel > 0;
        let ends = |variant: &&super::Variant| {
            has_fuel || variant.id == def.base().id || variant.live().iter().all(|field| field.ty.is_plain())
        };
        let variant = self.rng.choice(def.live().filter(ends).collect::<Vec<_>>()).expect("the base is there");
        self.fuel -= i32::from(variant.id != def.base().id);
        let fields = variant.live().into_iter().map(|field| match (def.is_key, field.is_stored()) {
            (true, true) if self.plan.has_lookalike_keys => self.one_of_few(&field.ty.shape),
            (true, false) if !self.plan.has_lookalike_keys => field.ty.shape.default_value(),
            _ => self.value(&field.ty.shape),
        });
        Value::Variant(variant.id, fields.collect())
    }

    fn one_of_few(&mut self, shape: &'a Shape) -> Value {
        let few = Rng::with_seed(self.rng.u64(..3));
        let rng = std::mem::replace(&mut self.rng, few);
        let value = self.value(shape);
        self.rng = rng;
        value
    }

    /// A length, and the fuel that each element gets afresh if it is a planned one.
    fn length(&mut self, capacity: usize) -> (usize, Option<i32>) {
        if capacity < usize::MAX {
            (if self.spend() { self.rng.usize(1..=capacity * 2).min(capacity) } else { 0 }, None)
        } else if !self.is_nested && self.outer_left > 0 && !self.is_filler {
            self.outer_left -= 1;
            (self.plan.outer, Some(self.plan.fuel))
        } else if !self.spend() {
            (0, None)
        } else if let Some(len) = self.inner.take_if(|_| self.rng.u8(..4) == 0) {
            (len, Some(2))
        } else {
            (self.rng.usize(1..=self.plan.width), None)
        }
    }

    fn repeat(&mut self, capacity: usize, mut make: impl FnMut(&mut Self) -> Option<Value>) -> Vec<Value> {
        let (len, fresh_fuel) = self.length(capacity);
        let (was_nested, fuel) = (self.is_nested, self.fuel);
        self.is_nested |= fresh_fuel.is_some();
        let attempts = (0..len * 3).filter_map(|_| {
            self.fuel = fresh_fuel.unwrap_or(self.fuel);
            make(self)
        });
        let elements = attempts.take(len).collect();
        (self.is_nested, self.fuel) = (was_nested, if fresh_fuel.is_some() { fuel } else { self.fuel });
        elements
    }

    fn elements(&mut self, Collection { element, unique, capacity, .. }: &'a Collection) -> Vec<Value> {
        let mut seen = HashSet::new();
        let mut is_new = |key: &Value| seen.insert((key.fingerprint(), key.object()));
        self.repeat(*capacity, |sampler| match (unique, &**element) {
            (Unique::Key, Shape::Tuple(entry)) => {
                let key = Some(sampler.value(&entry[0])).filter(&mut is_new)?;
                Some(Value::List(vec![key, sampler.value(&entry[1])]))
            }
            (Unique::Element, _) => Some(sampler.value(element)).filter(&mut is_new),
            _ => Some(sampler.value(element)),
        })
    }

    fn arena(&mut self, element: &'a Shape) -> Value {
        let elements = self.repeat(usize::MAX, |sampler| Some(sampler.value(element)));
        let vacancies = if self.spend() { self.rng.usize(1..=2 + elements.len() / 8) } else { 0 };
        let mut slots: Vec<u32> = (0..(elements.len() + vacancies) as u32).collect();
        self.rng.shuffle(&mut slots);
        let vacant = slots.drain(..vacancies).map(|slot| (slot, self.rng.u32(1..3) * 2)).collect();
        slots.sort_unstable();
        let occupied = slots.into_iter().map(|slot| (slot, self.rng.u32(..2) * 2 + 1)).collect();

        let before = (self.fuel, self.is_filler);
        (self.fuel, self.is_filler) = (0, true);
        let filler = (vacancies > 0).then(|| self.value(element));
        (self.fuel, self.is_filler) = before;
        Value::Arena(elements, Slots { occupied, vacant, filler }.into())
    }

    /// A new object or an earlier one. One that is not finished yet closes a cycle.
    fn object(&mut self, pointee: &'a Shape, may_close_cycle: bool) -> usize {
        // The newest are the likeliest to be unfinished, or to have no owner so far.
        for _ in 0..if self.objects.is_empty() { 0 } else { self.rng.usize(..4) } {
            let reach = if self.rng.bool() { self.objects.len().min(4) } else { self.objects.len() };
            let earlier = self.objects.len() - self.rng.usize(1..=reach);
            let (shape, value) = &self.objects[earlier];
            if *shape == pointee && (value.is_some() || may_close_cycle) {
                return earlier;
            }
        }
        let object = self.objects.len();
        self.objects.push((pointee, None));
        self.objects[object].1 = Some(self.with_cell(false, pointee));
        object
    }

    fn with_cell(&mut self, is_in_cell: bool, shape: &'a Shape) -> Value {
        let before = std::mem::replace(&mut self.is_in_cell, is_in_cell);
        let value = self.value(shape);
        self.is_in_cell = before;
        value
    }
}
