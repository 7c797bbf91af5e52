//! What a load has to give: the saved value, taken through each release in turn.
//!
//! This reads no attribute. It follows what the generator said that each change does to a value.

use std::collections::{BTreeMap, BTreeSet};

use super::{Call, Family, Plan, Release, Role, Shape, Source, State, Value, fingerprint, losses, sample};

/// What a change does to each value of one variant.
#[derive(Clone)]
pub enum Action {
    Set {
        variant: usize,
        field: usize,
        source: Source,
        shape: Shape,
    },
    /// Takes each integer in the field to the type that this shape has in its place.
    Fit {
        variant: usize,
        field: usize,
        shape: Shape,
    },
    /// Puts the field in an `Option` or a `Vec`.
    Wrap {
        variant: usize,
        field: usize,
    },
    Replace {
        variant: usize,
        by: usize,
        fields: Vec<(usize, Source, Shape)>,
    },
    Drop {
        variant: usize,
    },
    /// Copies a part of the field `holder`, as it was saved, to `field`.
    Lift {
        variant: usize,
        holder: usize,
        part: usize,
        field: usize,
    },
}

type Fields = BTreeMap<usize, Value>;

impl Family {
    /// What an expression gives. Any change to its inputs changes it.
    pub fn evaluate(&self, expression: usize, inputs: &[Value]) -> Value {
        if inputs.iter().any(Value::is_unfit) {
            return Value::Unfit;
        }
        let plan = Plan { large_numbers: if self.narrows { 0.0 } else { 1.0 }, ..Plan::small() };
        sample(&[], &self.results[expression], &plan, fingerprint(expression as u64, inputs)).root
    }

    /// The state after a save and a load in one release.
    pub fn reloaded(&self, state: State, release: usize) -> State {
        let release = &self.releases[release];
        self.step(state, release, release, &[])
    }

    /// The state after a save in the release before this one, and a load in this one.
    pub fn upgraded(&self, state: State, release: usize) -> State {
        let (old, new) = (&self.releases[release - 1], &self.releases[release]);
        self.step(state, old, new, &new.actions)
    }

    fn step(&self, State { mut root, objects }: State, old: &Release, new: &Release, actions: &[Action]) -> State {
        let may_merge = !actions.is_empty() && new.merges(&new.root);
        let mut step = Step { family: self, old, new, actions, may_merge, objects, done: BTreeSet::new() };
        step.value(&old.root.shape, &mut root);
        let mut state = State { root, objects: step.objects };
        state.forget_unowned();
        state
    }

    /// The variants of the types that `oldest` refuses when one release loads another's save.
    pub fn retired(&self, saved: usize, loaded: usize) -> BTreeSet<usize> {
        let defs = self.releases[saved].defs.iter().zip(&self.releases[loaded].defs);
        let retired = defs.filter(|(old, new)| new.oldest.is_some_and(|oldest| old.version < oldest));
        retired.flat_map(|(_, new)| &new.variants).map(|variant| variant.id).collect()
    }
}

struct Step<'a> {
    family: &'a Family,
    old: &'a Release,
    new: &'a Release,
    actions: &'a [Action],
    may_merge: bool,
    objects: Vec<Value>,
    done: BTreeSet<usize>,
}

impl Step<'_> {
    fn value(&mut self, shape: &Shape, value: &mut Value) {
        match shape.bare() {
            Shape::Derived(def) => self.derived(*def, value),
            Shape::Strong(pointee) | Shape::Weak(pointee) => {
                if let Some(object) = value.object().filter(|&object| self.done.insert(object)) {
                    let mut value = std::mem::replace(&mut self.objects[object], Value::Unfit);
                    self.value(pointee, &mut value);
                    self.objects[object] = value;
                }
            }
            bare => {
                shape.each_part(value, &mut |shape, part| self.value(shape, part));
                losses::settle(bare, value, self.may_merge);
            }
        }
    }

    fn derived(&mut self, def: usize, value: &mut Value) {
        let Value::Variant(id, parts) = value else { panic!("{value:?} is not of a derived type") };
        let mut fields = Fields::new();
        let old = self.old.defs[def].variant(*id).expect("the old release has the variant");
        for (field, mut part) in old.live().into_iter().zip(parts.drain(..)) {
            fields.extend(self.actions.iter().filter_map(|action| match *action {
                Action::Lift { variant, holder, part: index, field: to } if (variant, holder) == (*id, field.id) => {
                    Some((to, part.part(index).clone()))
                }
                _ => None,
            }));
            if !matches!(field.role, Role::Skipped(_)) {
                self.value(&field.ty.shape, &mut part);
            }
            fields.insert(field.id, part);
        }
        self.actions.iter().for_each(|action| self.apply(action, id, &mut fields));
        if self.actions.iter().any(|action| matches!(action, Action::Drop { variant } if variant == id)) {
            return *value = Value::Gone;
        }

        let new = self.new.defs[def].variant(*id).expect("the new release has the variant");
        for field in &new.fields {
            if let Role::Skipped(source) = &field.role {
                fields.insert(field.id, self.made(source, &field.ty.shape, &fields));
            }
        }
        parts.extend(new.live().iter().map(|field| fields.remove(&field.id).expect("every field has a value")));
    }

    fn apply(&self, action: &Action, id: &mut usize, fields: &mut Fields) {
        match action {
            Action::Set { variant, field, source, shape } if variant == id => {
                fields.insert(*field, self.made(source, shape, fields));
            }
            Action::Fit { variant, field, shape } if variant == id => {
                fit(shape, fields.get_mut(field).expect("the field is there"));
            }
            Action::Wrap { variant, field } if variant == id => {
                let wrapped = Value::List(fields.remove(field).into_iter().collect());
                fields.insert(*field, wrapped);
            }
            Action::Replace { variant, by, fields: sources } if variant == id => {
                let made = sources.iter().map(|(field, source, shape)| (*field, self.made(source, shape, fields)));
                (*id, *fields) = (*by, made.collect());
            }
            _ => {}
        }
    }

    fn made(&self, source: &Source, shape: &Shape, fields: &Fields) -> Value {
        match source {
            Source::Default => shape.default_value(),
            Source::Call(Call { id, inputs, .. }) => {
                self.family.evaluate(*id, &inputs.iter().map(|input| fields[input].clone()).collect::<Vec<_>>())
            }
        }
    }
}

fn fit(shape: &Shape, value: &mut Value) {
    match shape.bare() {
        Shape::Integer(integer) => *value = integer.fit(value),
        _ => shape.each_part(value, &mut fit),
    }
}
