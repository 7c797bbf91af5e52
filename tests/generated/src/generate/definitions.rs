//! A family's first release.

use super::types::named;
use super::{Dialect, Generator};
use crate::model::catalog::{self, Need};
use crate::model::{Def, Field, Helper, Kind, Release, Role, Source, Ty, Variant};

impl Generator {
    pub(super) fn first_release(&mut self) -> Release {
        let count = self.pick([1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4]).expect("there is a choice");
        self.keys = (0..count).map(|def| def > 0 && self.chance(25)).collect();
        // Shared objects are loaded even if nothing keeps them, and before a roster is.
        let has_pointers = !self.narrows && self.chance(40);
        self.entity = self.pick(["Entity", "Node"]).filter(|_| !has_pointers && self.chance(20));
        self.pointees.clear();
        for _ in 0..if has_pointers { self.rng.usize(1..=2) } else { 0 } {
            let pointee = self.pointee();
            // The model tells tables apart by shape.
            if self.pointees.iter().all(|other| other.shape != pointee.shape) {
                self.pointees.push(pointee);
            }
        }

        let mut defs: Vec<_> = (0..count).map(|def| self.definition(def)).collect();
        for def in 1..count {
            self.give_owner(&mut defs, def);
        }
        if count > 1 && self.chance(10) {
            // The derive must not take these for the types that they are named after.
            defs[count - 1].name = self.pick(["f32", "String"]).expect("there is a choice").to_owned();
            defs[count - 1].has_hook = true;
        }
        Release { defs, root: self.root(), is_atomic: self.chance(30), actions: Vec::new(), changes: Vec::new() }
    }

    fn pointee(&mut self) -> Ty {
        let value = match self.chance(80) {
            true => Ty::derived(self.rng.usize(..self.keys.len())),
            false => self.pick(["u16", "bool", "String"]).map(named).expect("there is a choice"),
        };
        match self.pick(["RefCell<$0>", "RefCell<$0>", "Mutex<$0>", "RwLock<$0>"]) {
            Some(cell) if self.chance(50) => value.inside(cell),
            _ => value,
        }
    }

    fn root(&mut self) -> Ty {
        // The root's container is compiled again for every release, and a `Vec` costs least.
        let mut root = match self.rng.u8(..10) {
            0..5 => Ty::derived(0).inside("Vec<$0>"),
            5 => Ty::derived(0).inside("Vec<$0>").inside("Vec<$0>"),
            _ => loop {
                let inner = if self.chance(25) { self.nest(Ty::derived(0), 1) } else { Ty::derived(0) };
                let root = self.contain(inner, catalog::EMPTY | catalog::HEAP);
                if !root.has_adapter() {
                    break root;
                }
            },
        };
        if self.chance(15) {
            root = root.inside("Crowded<$0>");
        }
        if self.dialect == Dialect::Today && !self.narrows && self.entity.is_none() && self.chance(12) {
            root = root.inside("Ring<$0>");
        }
        match self.entity {
            Some("Entity") => root = root.inside("(Roster<Entity>, $0)"),
            Some(_) => root = root.inside("(Roster<Node, Nodes>, $0)"),
            None => {}
        }
        if self.chance(25) { root.inside("Padded<$0>") } else { root }
    }

    fn definition(&mut self, index: usize) -> Def {
        let kinds = [(11, Kind::Struct), (6, Kind::Enum), (2, Kind::Transparent), (1, Kind::Proxied)];
        let kind = self.pick_weighted(kinds.into_iter().take(if index == 0 { 2 } else { 4 })).expect("there are kinds");
        let mut def = Def {
            name: format!("T{index}"),
            kind,
            variants: Vec::new(),
            helpers: Vec::new(),
            version: 1,
            oldest: None,
            rewrite: None,
            is_key: self.keys[index],
            has_hook: self.chance(35),
            has_drop: self.chance(30),
            is_remote: self.dialect == Dialect::Today && kind != Kind::Proxied && self.chance(12),
        };
        match kind {
            Kind::Struct => def.variants.push(self.variant(index, 1..=3)),
            Kind::Transparent | Kind::Proxied => def.variants.push(self.variant(index, 1..=1)),
            Kind::Enum => {
                def.variants.extend((0..self.rng.usize(2..=3)).map(|_| self.variant(index, 0..=2)));
                if self.chance(15) {
                    let boxed = Ty::derived(self.rng.usize(..=index)).inside("Box<$0>");
                    self.add_field(&mut def.variants[1], boxed);
                }
                // So many variants take a wider tag.
                if self.rng.u8(..150) == 0 {
                    def.variants.extend((0..255).map(|_| self.variant(index, 0..=0)));
                }
            }
        }
        if matches!(kind, Kind::Struct | Kind::Enum) && self.chance(10) {
            (def.version, def.oldest) = (2, Some(2));
        }
        if kind == Kind::Struct && def.is_key && !def.variants[0].is_tuple && self.chance(40) {
            self.add_field(&mut def.variants[0], named("u16")).role = Role::Skipped(Source::Default);
            def.has_hook = false;
        }
        if matches!(kind, Kind::Struct | Kind::Enum) && !def.is_key {
            if self.chance(25) {
                self.add_skipped(&mut def.variants[0]);
            }
            if self.chance(15) {
                self.add_helper(&mut def);
            }
        }
        def
    }

    /// Puts a type in a field of an earlier one, so that the root leads to it.
    fn give_owner(&mut self, defs: &mut [Def], def: usize) {
        let can_own = |owner: &Def| matches!(owner.kind, Kind::Struct | Kind::Enum) && owner.is_key <= defs[def].is_key;
        let owner = self.pick((0..def).filter(|&owner| can_own(&defs[owner]))).expect("the first type can own any");
        let forgiving =
            (defs[def].kind == Kind::Enum && !self.keys[owner]).then(|| self.forgiving_holder(def)).flatten();
        let ty = match self.keys[def] && !self.keys[owner] && self.chance(60) {
            _ if let Some(ty) = forgiving => ty,
            true => {
                let keyed = catalog::CONTAINERS.iter().filter(|container| container.needs[0] == Need::Key);
                let keyed = self.pick(keyed).expect("there are maps and sets");
                let values = keyed.needs[1..].iter().map(|_| self.leaf());
                Ty::new(keyed, [Ty::derived(def)].into_iter().chain(values).collect())
            }
            false => self.holder(Ty::derived(def), owner),
        };
        let variant = self.rng.usize(..defs[owner].variants.len().min(3));
        self.add_field(&mut defs[owner].variants[variant], ty);
    }

    pub(super) fn variant(&mut self, owner: usize, fields: std::ops::RangeInclusive<usize>) -> Variant {
        let id = self.id();
        let mut variant = Variant {
            id,
            name: format!("V{id}"),
            is_tuple: self.chance(25),
            fields: Vec::new(),
            migrations: Vec::new(),
            since: None,
            renames: Vec::new(),
            replacement: None,
        };
        for _ in 0..self.rng.usize(fields) {
            let ty = self.field_type(owner);
            self.add_field(&mut variant, ty);
        }
        variant
    }

    /// Adds a stored field: anywhere among named ones, or last in a tuple.
    pub(super) fn add_field<'a>(&mut self, variant: &'a mut Variant, ty: Ty) -> &'a mut Field {
        let id = self.id();
        let (name, position) = match variant.is_tuple {
            true => (variant.live().len().to_string(), variant.fields.len()),
            false => (format!("a{id}"), self.rng.usize(..=variant.fields.len())),
        };
        let (role, since, untils) = (Role::Stored, None, Vec::new());
        let field =
            Field { id, name, ty, role, since, untils, is_optional: false, removed: None, is_read: true, moved: None };
        variant.fields.insert_mut(position, field)
    }

    pub(super) fn add_skipped<'a>(&mut self, variant: &'a mut Variant) -> Option<&'a mut Field> {
        if variant.is_tuple {
            return None;
        }
        let ty = self.plain_such_that(|ty| !ty.has_adapter());
        let source = self.source(variant, &ty)?;
        let field = self.add_field(variant, ty);
        field.role = Role::Skipped(source);
        Some(field)
    }

    /// A helper that saves a skipped field if the type can have one, and otherwise a constant.
    pub(super) fn add_helper<'a>(&mut self, def: &'a mut Def) -> &'a mut Helper {
        let (mut ty, mut field) = (self.plain_such_that(|ty| ty.has_default() && !ty.has_adapter()), None);
        let call = self.call(&ty, Vec::new());
        if def.kind == Kind::Struct && !def.variants[0].is_tuple {
            let keys: Vec<_> = (0..self.keys.len()).filter(|&def| self.keys[def]).collect();
            if let Some(key) = self.pick(keys) {
                ty = Ty::derived(key).inside("Option<$0>");
            }
            let helped = self.add_field(&mut def.variants[0], ty.clone());
            (helped.role, field) = (Role::Helped, Some(helped.id));
        }
        let helper = Helper { id: self.id(), ty, field, call, since: None, until: None, is_read: true };
        def.helpers.insert_mut(self.rng.usize(..=def.helpers.len()), helper)
    }

    /// `Default`, or an expression that reads some of this variant's fields.
    pub(super) fn source(&mut self, variant: &Variant, ty: &Ty) -> Option<Source> {
        if ty.has_default() && (!ty.is_plain() || self.chance(35)) {
            return Some(Source::Default);
        }
        let inputs = self.inputs(variant);
        ty.is_plain().then(|| Source::Call(self.call(ty, inputs)))
    }

    pub(super) fn inputs(&mut self, variant: &Variant) -> Vec<usize> {
        let readable = variant.live().into_iter().filter(|field| field.is_stored() && field.ty.is_plain());
        readable.filter(|_| self.chance(40)).map(|field| field.id).collect()
    }
}
