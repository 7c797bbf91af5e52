//! `inspect` shows the value that was saved, under the right names, and gives its digest.

use std::collections::BTreeMap;

use savegame::Limits;
use savegame::inspect::{Item, SaveFile};

use super::cases::Case;
use super::loading::Saved;
use super::shown::Shown;
use super::subject::Subject;
use crate::bridge::Game;
use crate::bridge::prelude::Tagged;
use crate::model::{Def, ENTITIES, Family, Kind, Shape, Slots, State, Unique, Value, Variant};

pub fn check(subject: &mut Subject, case: &Case, saved: &Saved) -> Option<()> {
    let file = subject.ensure_ok("`inspect` opens a save", SaveFile::from_bytes(&*saved.bytes, Limits::default()))?;
    let digest = subject.ensure_ok("`inspect` gives a digest", file.digest())?;
    subject.ensure("`inspect` gives the value's digest", digest == saved.digest, String::new);

    let root = subject.ensure_ok("`inspect` reads a save", Shown::root_of(&file))?;
    let family = subject.family.clone();
    let comparable = |mut state: State| {
        // `inspect` does not show a slot's generation.
        state.visit_mut(&mut |value| {
            if let Value::Arena(_, slots) = value {
                slots.occupied.iter_mut().for_each(|(_, generation)| *generation = 0);
            }
        });
        family.reloaded(state, case.release).canonical()
    };
    let problem = match read(&family, subject.game(case.release), case.release, &root) {
        Ok(shown) => comparable(saved.state.clone()).difference(&comparable(shown)),
        Err(problem) => Some(problem),
    };
    subject.ensure("`inspect` shows the value", problem.is_none(), || problem.unwrap_or_default());
    Some(())
}

type Reading<T = Value> = Result<T, String>;

fn read(family: &Family, game: &Game, release: usize, root: &Shown) -> Reading<State> {
    let (root, objects) = match (root.item(), &root.children[..]) {
        (Item::Graph, [value, objects @ ..]) => (value, objects),
        _ => (root, &[][..]),
    };
    let stored = objects.iter().map(|object| (&*object.name, object)).collect();
    let release = &family.releases[release];
    let mut reader =
        Reader { family, game, defs: &release.defs, stored, positions: BTreeMap::new(), objects: Vec::new() };
    Ok(State { root: reader.value(&release.root.shape, root)?, objects: reader.objects })
}

struct Reader<'a> {
    family: &'a Family,
    game: &'a Game,
    defs: &'a [Def],
    /// Each shared object by its name.
    stored: BTreeMap<&'a str, &'a Shown>,
    positions: BTreeMap<u32, usize>,
    objects: Vec<Value>,
}

/// The children of a struct or a variant, which have to have exactly these names, in this order.
fn fields<N: AsRef<str>>(shown: &Shown, names: impl IntoIterator<Item = N>) -> Reading<&[Shown]> {
    let names: Vec<_> = names.into_iter().collect();
    let expected: Vec<_> = names.iter().map(N::as_ref).collect();
    let found: Vec<_> = shown.children.iter().map(|child| &*child.name).collect();
    if expected == found {
        Ok(&shown.children)
    } else {
        Err(format!("expected the fields {expected:?}, found {found:?}"))
    }
}

impl Reader<'_> {
    fn value(&mut self, shape: &Shape, shown: &Shown) -> Reading {
        let unexpected = || format!("expected {shape:?}, found {}", shown.item());
        Ok(match (shape, shown.item()) {
            (Shape::Bool | Shape::False, Item::Bool(flag)) => Value::Unsigned(flag.into()),
            (Shape::Integer(_) | Shape::Serial, Item::Unsigned(number)) => Value::Unsigned(number),
            (Shape::Integer(_), Item::Signed(number)) => Value::Signed(number),
            (Shape::F32, Item::F32(float)) => Value::Unsigned(float.to_bits().into()),
            (Shape::F64, Item::F64(float)) => Value::Unsigned(float.to_bits().into()),
            (Shape::Char, Item::Char(char)) => Value::Unsigned(char.into()),
            (Shape::Text { .. }, Item::Text(text)) => Value::Text(text.into()),
            (Shape::Target, Item::Target(None)) => Value::Unsigned(Shape::NULL_TARGET),
            (Shape::Target, Item::Target(Some((slot, generation)))) => {
                Value::Unsigned(u128::from(generation) << 32 | u128::from(slot))
            }
            (Shape::Id, Item::Id(_, Some(name))) => {
                Value::Unsigned(self.game.item_named(name).ok_or_else(unexpected)? as u128)
            }
            (Shape::Entity, Item::Entity(Some(position))) => Value::Unsigned(position.into()),
            (Shape::Roster, Item::List(len)) if len as usize == ENTITIES => Value::Unsigned(0),
            (Shape::Padding, Item::List(_)) => self.list([&Shape::Text { capacity: 0 }], &shown.children)?,
            (Shape::Option(value), Item::None | Item::Some) => self.list([&**value], &shown.children)?,
            (Shape::Array(element, _), Item::List(_)) => self.list([&**element], &shown.children)?,
            (Shape::Tuple(parts), Item::Tuple) => self.list(parts, &shown.children)?,
            (Shape::Collection(collection), Item::List(_) | Item::Map(_)) => {
                let parts = match (&*collection.element, collection.unique == Unique::Key, shown.item()) {
                    (Shape::Tuple(entry), true, Item::Map(_)) => {
                        shown.children.chunks(2).map(|pair| self.list(entry, pair)).collect::<Reading<_>>()?
                    }
                    (element, false, Item::List(_)) => self.values([element], &shown.children)?,
                    _ => return Err(unexpected()),
                };
                if collection.is_ordered { Value::List(parts) } else { Value::Set(parts) }
            }
            (Shape::Struct(named), Item::Struct(_)) => {
                let children = fields(shown, named.iter().map(|(name, _)| name))?;
                self.list(named.iter().map(|(_, shape)| shape), children)?
            }
            (Shape::Enum(variants), Item::Variant(name)) => {
                let variant = variants.iter().position(|(known, _)| *known == name).ok_or_else(unexpected)?;
                Value::Variant(variant, self.values(&variants[variant].1, &shown.children)?)
            }
            (Shape::Arena(element), Item::Arena(_)) => {
                let slots = (0..).zip(&shown.children).filter(|(_, slot)| slot.item() != Item::Vacant);
                let (occupied, elements): (_, Vec<_>) = slots.map(|(slot, element)| ((slot, 0), element)).unzip();
                let elements = elements.into_iter().map(|shown| self.value(element, shown)).collect::<Reading<_>>()?;
                Value::Arena(elements, Slots { occupied, ..Slots::default() }.into())
            }
            (Shape::Strong(pointee), Item::Strong(number)) => {
                Value::Strong(self.object(pointee, number)?.ok_or_else(unexpected)?)
            }
            (Shape::Weak(_), Item::Weak(None)) => Value::Weak(None),
            (Shape::Weak(pointee), Item::Weak(Some(number))) => Value::Weak(self.object(pointee, number)?),
            (Shape::Address(pointer), Item::Struct(_)) => {
                Value::Address(self.value(pointer, &fields(shown, ["0"])?[0])?.into())
            }
            (Shape::Cell(inner), _) => self.value(inner, shown)?,
            (Shape::Looped(inner), Item::Struct(_)) => self.value(inner, &fields(shown, ["next", "value"])?[1])?,
            (Shape::Tagged(inner), Item::Tuple) => match &shown.children[..] {
                [tag, value] if tag.item() == Item::Unsigned(Tagged::TAG.into()) => self.value(inner, value)?,
                _ => return Err(unexpected()),
            },
            (Shape::Around(list), Item::Tuple) => self.value(list, shown.children.get(1).ok_or_else(unexpected)?)?,
            (Shape::BySide(array), Item::Map(2)) => match &shown.children[..] {
                [a, left, b, right] if [a.item(), b.item()] == [Item::Variant("Left"), Item::Variant("Right")] => {
                    Value::List(vec![self.value(array.parts()[0], left)?, self.value(array.parts()[0], right)?])
                }
                _ => return Err(unexpected()),
            },
            (Shape::Bridged(inner), Item::Variant(_)) => self.bridged(inner, shown)?,
            (Shape::Derived(def), item) => {
                let def = &self.defs[*def];
                match (def.kind, item, def.base()) {
                    (Kind::Transparent, _, only) => {
                        Value::Variant(only.id, vec![self.value(&only.fields[0].ty.shape, shown)?])
                    }
                    (Kind::Proxied, Item::Tuple, only) => {
                        Value::Variant(only.id, self.values([&only.fields[0].ty.shape], &shown.children)?)
                    }
                    (Kind::Struct, Item::Struct(name), only) if name == def.stored_name() => {
                        self.record(def, only, shown)?
                    }
                    (Kind::Enum, Item::Variant(name), _) => {
                        self.record(def, def.live().find(|it| it.name == name).ok_or_else(unexpected)?, shown)?
                    }
                    _ => return Err(unexpected()),
                }
            }
            _ => return Err(unexpected()),
        })
    }

    /// The shapes repeat as often as needed.
    fn values<'s>(
        &mut self,
        shapes: impl IntoIterator<Item = &'s Shape, IntoIter: Clone>,
        shown: &[Shown],
    ) -> Reading<Vec<Value>> {
        shapes.into_iter().cycle().zip(shown).map(|(shape, shown)| self.value(shape, shown)).collect()
    }

    fn list<'s>(&mut self, shapes: impl IntoIterator<Item = &'s Shape, IntoIter: Clone>, shown: &[Shown]) -> Reading {
        self.values(shapes, shown).map(Value::List)
    }

    fn record(&mut self, def: &Def, variant: &Variant, shown: &Shown) -> Reading {
        let stored: Vec<_> = variant.stored_at(def.version).collect();
        let helpers: Vec<_> = def.helpers.iter().filter(|helper| helper.until.is_none()).collect();
        let helper_names = (1..=helpers.len()).map(|position| format!("helper#{position}"));
        let children = fields(shown, stored.iter().map(|field| field.name.clone()).chain(helper_names))?;

        let mut values = BTreeMap::new();
        for (field, child) in stored.iter().zip(children) {
            values.insert(field.id, self.value(&field.ty.shape, child)?);
        }
        for (helper, child) in helpers.iter().zip(&children[stored.len()..]) {
            let state = self.value(&helper.ty.shape, &fields(child, ["0"])?[0])?;
            if let Some(field) = helper.field {
                values.insert(field, state);
            } else if state.fingerprint() != self.family.evaluate(helper.call.id, &[]).fingerprint() {
                return Err(format!("a helper holds {state:?}"));
            }
        }
        // The model fills in the skipped fields.
        let parts = variant.live().into_iter().map(|field| values.remove(&field.id).unwrap_or(Value::Unfit));
        Ok(Value::Variant(variant.id, parts.collect()))
    }

    /// The stored form of a bridged value has a variant for each kind of value.
    fn bridged(&mut self, shape: &Shape, shown: &Shown) -> Reading {
        Ok(match (shape, shown.item(), &shown.children[..]) {
            (Shape::Option(_), Item::Variant("None"), []) => Value::List(Vec::new()),
            (Shape::Option(value), Item::Variant("Some"), [inner]) => Value::List(vec![self.bridged(value, inner)?]),
            (Shape::Tuple(parts), Item::Variant("Struct"), [map]) => {
                let values = parts.iter().zip(map.children.iter().skip(1).step_by(2));
                Value::List(values.map(|(shape, value)| self.bridged(shape, value)).collect::<Reading<_>>()?)
            }
            (_, _, [inner]) => self.value(shape, inner)?,
            (_, item, _) => return Err(format!("expected a bridged {shape:?}, found {item}")),
        })
    }

    /// The position of the object of this number, if the save has it.
    fn object(&mut self, shape: &Shape, number: u32) -> Reading<Option<usize>> {
        if let Some(shown) = self.stored.remove(&*format!("#{number}")) {
            let position = self.objects.len();
            self.positions.insert(number, position);
            self.objects.push(Value::Unfit);
            self.objects[position] = self.value(shape, shown)?;
        }
        Ok(self.positions.get(&number).copied())
    }
}
