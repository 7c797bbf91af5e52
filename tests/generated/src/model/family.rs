//! A family's types, as each release defines them.

use std::collections::BTreeSet;

use super::catalog::Need;
use super::{Action, Shape, Ty};

pub struct Family {
    pub seed: u64,
    pub releases: Vec<Release>,
    /// The last release, with one more change that no attribute describes.
    pub undeclared: Release,
    /// What each expression gives, by its id.
    pub results: Vec<Shape>,
    /// Whether the last release makes an integer narrower, so that large numbers fail to load.
    pub narrows: bool,
}

#[derive(Clone)]
pub struct Release {
    pub defs: Vec<Def>,
    pub root: Ty,
    /// Whether its pointers are `Arc`s.
    pub is_atomic: bool,
    /// What becomes of the values of the release before, in order.
    pub actions: Vec<Action>,
    /// The same in words.
    pub changes: Vec<&'static str>,
}

/// A type that derives `Save` and `Load`.
#[derive(Clone)]
pub struct Def {
    pub name: String,
    pub kind: Kind,
    /// In the order written, removed ones too. Anything but an enum has exactly one.
    pub variants: Vec<Variant>,
    pub helpers: Vec<Helper>,
    pub version: u32,
    pub oldest: Option<u32>,
    pub rewrite: Option<Rewrite>,
    pub is_key: bool,
    pub has_hook: bool,
    pub has_drop: bool,
    /// Whether its attributes are on a copy, which is its `remote` adapter.
    pub is_remote: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Struct,
    Enum,
    Transparent,
    /// Stored as a tuple of its one field, through `As`.
    Proxied,
}

/// A type's own `#[until]`. The old struct's fields move to the variant and the fields of the same ids.
#[derive(Clone)]
pub struct Rewrite {
    pub version: u32,
    pub old: usize,
}

#[derive(Clone)]
pub struct Helper {
    pub id: usize,
    pub ty: Ty,
    /// The skipped field that it saves. Without one, it saves what `call` gives.
    pub field: Option<usize>,
    pub call: Call,
    pub since: Option<u32>,
    pub until: Option<u32>,
    pub is_read: bool,
}

#[derive(Clone)]
pub struct Variant {
    pub id: usize,
    pub name: String,
    pub is_tuple: bool,
    /// In the order written, removed ones too.
    pub fields: Vec<Field>,
    pub migrations: Vec<Migration>,
    pub since: Option<u32>,
    /// Each version that renamed it, and the name before.
    pub renames: Vec<(u32, String)>,
    pub replacement: Option<Replacement>,
}

#[derive(Clone)]
pub struct Migration {
    pub version: u32,
    pub field: usize,
    pub call: Call,
}

/// What a removed variant becomes.
#[derive(Clone)]
pub struct Replacement {
    pub version: u32,
    /// `None` if its values are dropped.
    pub variant: Option<usize>,
    pub fields: Vec<(usize, Source)>,
}

#[derive(Clone)]
pub struct Field {
    pub id: usize,
    /// A tuple's fields are named by position.
    pub name: String,
    pub ty: Ty,
    pub role: Role,
    pub since: Option<(u32, Source)>,
    pub untils: Vec<Until>,
    pub is_optional: bool,
    pub removed: Option<u32>,
    /// False once it is removed without its type.
    pub is_read: bool,
    pub moved: Option<Moved>,
}

/// Where a removed field is stored that a parent has taken over.
#[derive(Clone)]
pub struct Moved {
    /// The parent's field that has the child.
    pub holder: usize,
    /// The child's field, and its name.
    pub field: usize,
    pub name: String,
}

#[derive(Clone)]
pub enum Role {
    Stored,
    Skipped(Source),
    /// Skipped, and saved by a helper.
    Helped,
}

/// Where a value comes from when the file has none.
#[derive(Clone)]
pub enum Source {
    Default,
    Call(Call),
}

/// An expression: a function, picked by its id, that scrambles some fields into a value.
#[derive(Clone)]
pub struct Call {
    pub id: usize,
    pub inputs: Vec<usize>,
    pub can_fail: bool,
    pub takes_context: bool,
}

#[derive(Clone)]
pub struct Until {
    pub version: u32,
    pub name: Option<String>,
    pub stored: Option<(Ty, Conversion)>,
}

#[derive(Clone)]
pub enum Conversion {
    /// The type in memory is the same.
    Adapter,
    /// By `TryFrom`, or element by element.
    Automatic,
    /// Into a `Vec` of one.
    IntoVec,
    Call(Call),
}

impl Release {
    /// The types that this one leads to, in today's fields or in history, itself included.
    pub fn reachable(&self, from: &Ty) -> BTreeSet<usize> {
        let mentions = |ty: &Ty| ty.terms().into_iter().filter_map(Ty::def).collect::<Vec<_>>();
        let (mut found, mut waiting) = (BTreeSet::new(), mentions(from));
        while let Some(def) = waiting.pop() {
            if found.insert(def) {
                waiting.extend(self.defs[def].types().into_iter().flat_map(mentions));
                waiting.extend(self.defs[def].rewrite.as_ref().map(|rewrite| rewrite.old));
            }
        }
        found
    }

    /// Every type that is named in `from` or in a definition that it leads to.
    pub fn terms<'a>(&'a self, from: &'a Ty) -> Vec<&'a Ty> {
        let types = self.reachable(from).into_iter().flat_map(|def| self.defs[def].types());
        types.chain([from]).flat_map(Ty::terms).collect()
    }

    /// Whether two keys of this type may load as one.
    pub fn merges(&self, key: &Ty) -> bool {
        let has_lost_variant = |def: &Def| def.is_key && def.live().count() < def.variants.len();
        self.reachable(key).into_iter().any(|def| has_lost_variant(&self.defs[def]))
    }

    /// Whether this is a map with such keys.
    pub fn needs_merge(&self, ty: &Ty) -> bool {
        ty.builtin().is_some_and(|it| it.needs == [Need::Key, Need::Any]) && self.merges(&ty.args[0])
    }

    /// Whether a shared object has a key that is a `Weak`, outside any cell.
    pub fn has_frozen_weak_keys(&self) -> bool {
        let pointees = self.terms(&self.root).into_iter().filter_map(|term| match &term.shape {
            Shape::Strong(pointee) => Some(&**pointee),
            _ => None,
        });
        let (mut seen, mut waiting) = (BTreeSet::new(), Vec::from_iter(pointees));
        while let Some(shape) = waiting.pop() {
            match shape {
                Shape::Address(pointer) if matches!(**pointer, Shape::Weak(_)) => return true,
                Shape::Derived(def) if seen.insert(def) => {
                    waiting.extend(self.defs[*def].live().flat_map(Variant::live).map(|field| &field.ty.shape));
                }
                _ => waiting.extend(shape.parts()),
            }
        }
        false
    }
}

impl Def {
    /// The name that a save has for it.
    pub fn stored_name(&self) -> String {
        format!("{}{}", self.name, if self.is_remote { "Fields" } else { "" })
    }

    pub fn has_dropped_variant(&self) -> bool {
        self.variants.iter().flat_map(|variant| &variant.replacement).any(|by| by.variant.is_none())
    }

    /// Today's variants.
    pub fn live(&self) -> impl Iterator<Item = &Variant> {
        self.variants.iter().filter(|variant| variant.replacement.is_none())
    }

    /// The first variant that it had. That one is never removed, and need not hold the type again.
    pub fn base(&self) -> &Variant {
        self.variants.iter().min_by_key(|variant| variant.id).expect("a type has a variant")
    }

    pub fn variant(&self, id: usize) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.id == id)
    }

    /// Every type that its source names.
    pub fn types(&self) -> Vec<&Ty> {
        let fields = self.variants.iter().flat_map(|variant| &variant.fields).filter(|field| field.is_read);
        let helpers = self.helpers.iter().filter(|helper| helper.is_read).map(|helper| &helper.ty);
        fields.flat_map(Field::types).chain(helpers).collect()
    }
}

impl Variant {
    /// Today's fields, in the order in which a `Value` has them.
    pub fn live(&self) -> Vec<&Field> {
        let mut fields: Vec<_> = self.fields.iter().filter(|field| field.removed.is_none()).collect();
        fields.sort_by_key(|field| field.id);
        fields
    }

    pub fn field(&self, id: usize) -> Option<&Field> {
        self.fields.iter().find(|field| field.id == id)
    }

    pub fn stored_at(&self, version: u32) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.is_stored_at(version))
    }

    pub fn name_at(&self, version: u32) -> &str {
        self.renames.iter().find(|(renamed, _)| version < *renamed).map_or(&self.name, |(_, name)| name)
    }

    /// Each expression of its history, with the version whose fields it sees.
    pub fn calls(&self) -> Vec<(u32, &Call)> {
        let defaults = self.fields.iter().filter(|field| field.is_read).filter_map(|field| field.since.as_ref());
        let defaults = defaults.map(|(version, source)| (*version, source));
        let replacing = self.replacement.iter().flat_map(|by| by.fields.iter().map(|(_, source)| (by.version, source)));
        let before = defaults.chain(replacing).filter_map(|(version, source)| Some((version - 1, source.call()?)));
        before.chain(self.migrations.iter().map(|migration| (migration.version, &migration.call))).collect()
    }
}

impl Field {
    pub fn is_stored(&self) -> bool {
        matches!(self.role, Role::Stored)
    }

    pub fn first_version(&self) -> u32 {
        self.since.as_ref().map_or(1, |(version, _)| *version)
    }

    pub fn is_stored_at(&self, version: u32) -> bool {
        self.is_stored() && (self.first_version()..self.removed.unwrap_or(u32::MAX)).contains(&version)
    }

    fn untils_after(&self, version: u32) -> impl Iterator<Item = &Until> {
        self.untils.iter().filter(move |until| version < until.version)
    }

    pub fn name_at(&self, version: u32) -> &str {
        self.untils_after(version).find_map(|until| until.name.as_ref()).unwrap_or(&self.name)
    }

    pub fn ty_at(&self, version: u32) -> &Ty {
        self.untils_after(version).find_map(|until| until.stored.as_ref()).map_or(&self.ty, |(ty, _)| ty)
    }

    /// Every type that it has had.
    pub fn types(&self) -> impl Iterator<Item = &Ty> {
        self.untils.iter().filter_map(|until| Some(&until.stored.as_ref()?.0)).chain([&self.ty])
    }
}

impl Source {
    pub fn call(&self) -> Option<&Call> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }
}
