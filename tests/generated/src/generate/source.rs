//! A family as Rust: a module for each release, and one for the undeclared change.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{
    Call, Conversion, Def, Family, Field, Head, Helper, Kind, Release, Replacement, Role, Source, Ty, Until, Variant,
};

pub fn source(family: &Family) -> String {
    let names = (0..family.releases.len()).map(|index| format!("release{index}")).chain(["undeclared".to_owned()]);
    let mut source = format!("// The family of seed {}.\n", family.seed);
    // Each type's latest definition and its module, to share with later releases that leave it alone.
    let mut latest: BTreeMap<usize, (String, String)> = BTreeMap::new();
    for (module, release) in names.zip(family.releases.iter().chain([&family.undeclared])) {
        let reachable = release.reachable(&release.root);
        let printed: BTreeMap<_, _> = reachable.into_iter().map(|def| (def, Printer(release).def(def))).collect();
        let is_new = |def: &usize| latest.get(def).is_none_or(|(text, _)| *text != printed[def]);
        let leads_to_new = |def: &usize| release.reachable(&Ty::derived(*def)).iter().any(is_new);
        let changed: BTreeSet<_> = printed.keys().copied().filter(leads_to_new).collect();

        source += &format!("\n// {}\npub mod {module} {{\n", Printer(release).summary());
        source += "    use savegame_generated::bridge::prelude::*;\n";
        latest.retain(|def, _| printed.contains_key(def));
        for (def, text) in printed {
            if changed.contains(&def) {
                source.extend(text.lines().map(|line| format!("    {line}\n")));
                latest.insert(def, (text, module.clone()));
            } else {
                source += &format!("    pub use super::{}::{};\n", latest[&def].1, release.defs[def].name);
            }
        }
        source += &format!("    pub type Root = {};\n}}\n", Printer(release).ty(&release.root));
    }
    let roots = commas((0..family.releases.len()).map(|index| format!("release{index}::Root")));
    source + &format!("\nsavegame_generated::compiled!({}, [{roots}], undeclared::Root);\n", family.seed)
}

fn commas(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

/// The local variable that an expression sees for a field of this name.
fn variable(name: &str) -> String {
    if name.starts_with(char::is_numeric) { format!("_{name}") } else { name.to_owned() }
}

fn invocation(call: &Call, variables: impl IntoIterator<Item = String>) -> String {
    let inputs = commas(variables.into_iter().map(|variable| format!("&{variable}")));
    let (function, end) = if call.can_fail { ("try_call", "?") } else { ("call", "") };
    format!("{function}({}, &[{inputs}]){end}", call.id)
}

/// An expression that sees the variant's fields as they were in `version`.
fn expression(source: &Source, variant: &Variant, version: u32) -> String {
    let Source::Call(call) = source else { return "Default::default()".to_owned() };
    let name = |&input: &usize| variable(variant.field(input).expect("the input exists").name_at(version));
    invocation(call, call.inputs.iter().map(name))
}

fn context(source: &Source) -> &'static str {
    if source.call().is_some_and(|call| call.takes_context) { "|_cx| " } else { "" }
}

struct Printer<'a>(&'a Release);

impl Printer<'_> {
    fn summary(&self) -> String {
        if self.0.changes.is_empty() { "the first release".to_owned() } else { self.0.changes.join(", ") }
    }

    fn ty(&self, ty: &Ty) -> String {
        match ty.head {
            Head::Derived(def) => self.0.defs[def].name.clone(),
            Head::Builtin(builtin) if self.0.defs.iter().any(|def| def.name == builtin.spelling) => {
                format!("shadowed::{}", builtin.spelling)
            }
            Head::Builtin(builtin) => self.fill(builtin.spelling, ty.args.iter().map(|arg| self.ty(arg))),
        }
    }

    fn adapter(&self, ty: &Ty) -> String {
        match ty.builtin().filter(|_| ty.has_adapter()) {
            None => "_".to_owned(),
            Some(builtin) => builtin.adapter.map_or_else(
                || self.fill(&builtin.spelling.replace(", Salted", ""), ty.args.iter().map(|arg| self.adapter(arg))),
                |adapter| self.fill(adapter, ty.args.iter().map(|arg| self.ty(arg))),
            ),
        }
    }

    fn fill(&self, spelling: &str, args: impl Iterator<Item = String>) -> String {
        let (strong, weak) = if self.0.is_atomic { ("Arc", "sync::Weak") } else { ("Rc", "rc::Weak") };
        let spelling = spelling.replace("$Rc", strong).replace("$Weak", weak);
        args.enumerate().fold(spelling, |spelling, (index, arg)| spelling.replace(&format!("${index}"), &arg))
    }

    fn def(&self, index: usize) -> String {
        let def = &self.0.defs[index];
        // A type that was rewritten is only ever loaded and converted.
        let is_old = self.0.defs.iter().any(|new| new.rewrite.as_ref().is_some_and(|rewrite| rewrite.old == index));
        let derives = if is_old { "Load" } else { "Save, Load" };
        let key = if def.is_key { ", PartialEq, Eq, PartialOrd, Ord, Hash" } else { "" };
        let (name, mut lines) = (def.stored_name(), Vec::new());
        if def.is_remote {
            lines.push(format!("#[derive({derives}{key})] #[save(with = {name})] {}", self.plain(def)));
            lines.push(format!("#[derive({derives})] #[save(remote = {})]", def.name));
        } else {
            lines.push(format!("#[derive({derives}{key})]"));
        }
        lines.extend(self.options(def).into_iter().map(|option| format!("#[save({option})]")));
        lines.extend(self.rewrite(def));
        if def.kind == Kind::Enum {
            lines.extend(
                def.variants.iter().filter_map(|it| Some(self.removed_variant(def, it, it.replacement.as_ref()?))),
            );
            lines.push(format!("pub enum {name} {{"));
            let variant = |it: &Variant| format!("    {}{}{},", self.history(it).concat(), it.name, self.body(it, ""));
            lines.extend(def.live().map(variant));
            lines.push("}".to_owned());
        } else {
            let body = self.body(def.base(), "pub ");
            lines.extend(self.history(def.base()));
            lines.push(format!("pub struct {name}{body}{}", if body.ends_with('}') { "" } else { ";" }));
        }
        if !is_old {
            lines.extend(self.macros(def));
        }
        lines.join("\n")
    }

    /// The type with no attributes, as another crate would define it.
    fn plain(&self, def: &Def) -> String {
        let body = |variant: &Variant, visibility: &str| {
            let fields = variant.fields.iter().filter(|field| field.removed.is_none()).map(|field| {
                let name = if variant.is_tuple { String::new() } else { format!("{}: ", field.name) };
                format!("{visibility}{name}{}", self.ty(&field.ty))
            });
            Self::bracket(variant, commas(fields))
        };
        if def.kind == Kind::Enum {
            return format!(
                "pub enum {} {{ {} }}",
                def.name,
                commas(def.live().map(|it| it.name.clone() + &body(it, "")))
            );
        }
        let body = body(def.base(), "pub ");
        format!("pub struct {}{body}{}", def.name, if body.ends_with('}') { "" } else { ";" })
    }

    fn options(&self, def: &Def) -> Vec<String> {
        let mut options: Vec<_> = def.helpers.iter().map(|helper| self.helper(helper)).collect();
        match def.kind {
            Kind::Transparent => options.push("transparent".to_owned()),
            Kind::Proxied => options.push(format!("with = As<({},)>", self.ty(&def.base().fields[0].ty))),
            Kind::Struct | Kind::Enum => {}
        }
        options.extend(def.oldest.map(|oldest| format!("oldest = {oldest}")));
        options.extend(def.has_hook.then(|| "on_load = hook".to_owned()));
        options
    }

    fn carrier(&self, helper: &Helper) -> String {
        if helper.is_read { format!("Carrier<{}, {}>", self.ty(&helper.ty), helper.id) } else { "_".to_owned() }
    }

    fn helper(&self, helper: &Helper) -> String {
        let since = helper.since.map(|since| format!(", since = {since}")).unwrap_or_default();
        match since + &helper.until.map(|until| format!(", until = {until}")).unwrap_or_default() {
            life if life.is_empty() => format!("helper = {}", self.carrier(helper)),
            life => format!("helper({}{life})", self.carrier(helper)),
        }
    }

    fn path(def: &Def, variant: &Variant) -> String {
        if def.kind == Kind::Enum { format!("Self::{}", variant.name) } else { "Self".to_owned() }
    }

    fn rewrite(&self, def: &Def) -> Option<String> {
        let rewrite = def.rewrite.as_ref()?;
        let old = &self.0.defs[rewrite.old];
        let fields = def.base().fields.iter().map(|field| match (old.base().field(field.id), &field.since) {
            (Some(old), _) => format!("{}: old.{}", field.name, old.name),
            // A later step replaces this value.
            (None, Some((_, Source::Call(call)))) => format!("{}: call({}, &[&0u8])", field.name, call.id),
            (None, _) => format!("{}: Default::default()", field.name),
        });
        let new = format!("{} {{ {} }}", Self::path(def, def.base()), commas(fields));
        Some(format!("#[until({}, ty = {}, convert = |old| {new})]", rewrite.version, old.name))
    }

    /// The attributes of a struct or a variant.
    fn history(&self, variant: &Variant) -> Vec<String> {
        let mut attributes = Vec::from_iter(variant.since.map(|since| format!("#[since({since})] ")));
        attributes
            .extend(variant.renames.iter().map(|(version, name)| format!("#[until({version}, name = {name:?})] ")));
        for field in &variant.fields {
            attributes.extend(field.removed.map(|at| format!("#[removed({at}, {})] ", self.named(variant, field, ""))));
        }
        for migration in &variant.migrations {
            let (source, version) = (Source::Call(migration.call.clone()), migration.version);
            let field = variable(variant.field(migration.field).expect("the field exists").name_at(version));
            let (context, value) = (context(&source), expression(&source, variant, version));
            attributes.push(format!("#[migrate({version}, {context}{field} = {value})] "));
        }
        attributes
    }

    fn removed_variant(&self, def: &Def, variant: &Variant, replacement: &Replacement) -> String {
        let (version, history) = (replacement.version, self.history(variant).concat());
        let old = format!("{history}{}{}", variant.name, self.body(variant, ""));
        let Some(by) = replacement.variant else { return format!("#[removed({version}, {old} => _)]") };
        let by = def.variant(by).expect("the variant exists");
        let values = replacement.fields.iter().map(|(field, source)| {
            let value = expression(source, variant, version - 1);
            let name = by.field(*field).expect("the field exists").name_at(version);
            if by.is_tuple { value } else { format!("{name}: {value}") }
        });
        let new = format!("{}{}", by.name_at(version), Self::bracket(by, commas(values)));
        format!("#[removed({version}, {old} => {new})]")
    }

    fn bracket(variant: &Variant, fields: String) -> String {
        match variant.is_tuple {
            _ if fields.is_empty() => fields,
            true => format!("({fields})"),
            false => format!(" {{ {fields} }}"),
        }
    }

    fn body(&self, variant: &Variant, visibility: &str) -> String {
        let fields =
            variant.fields.iter().filter(|field| field.removed.is_none()).map(|field| match variant.is_tuple {
                true if field.is_read => {
                    format!("{}{visibility}{}", self.attributes(variant, field), self.ty(&field.ty))
                }
                true => format!("{}_", self.attributes(variant, field)),
                false => self.named(variant, field, visibility),
            });
        Self::bracket(variant, commas(fields))
    }

    fn named(&self, variant: &Variant, field: &Field, visibility: &str) -> String {
        let ty = if field.is_read { format!(": {}", self.ty(&field.ty)) } else { String::new() };
        if let Some((moved, version)) = field.moved.as_ref().zip(field.removed) {
            let holder = variant.field(moved.holder).expect("the holder exists").name_at(version - 1);
            return format!("{}.{} as {}{ty}", variable(holder), variable(&moved.name), field.name);
        }
        format!("{}{visibility}{}{ty}", self.attributes(variant, field), field.name)
    }

    fn attributes(&self, variant: &Variant, field: &Field) -> String {
        let mut attributes = Vec::from_iter(field.since.iter().map(|(version, source)| match source {
            Source::Call(_) if field.is_read => {
                format!("since({version}, default = {}{})", context(source), expression(source, variant, version - 1))
            }
            _ => format!("since({version})"),
        }));
        attributes.extend(field.untils.iter().filter_map(|until| self.until(until, field.is_read)));
        attributes.extend(field.is_optional.then(|| "save(optional)".to_owned()));
        match (&field.role, &*self.adapter(&field.ty)) {
            (Role::Skipped(source @ Source::Call(_)), _) => {
                attributes.push(format!("save(skip = {}{})", context(source), expression(source, variant, u32::MAX)));
            }
            (Role::Skipped(_) | Role::Helped, _) => attributes.push("save(skip)".to_owned()),
            (Role::Stored, adapter) if adapter == "_" || !field.is_read => {}
            (Role::Stored, "Serde") => attributes.push("save(serde)".to_owned()),
            (Role::Stored, adapter) => attributes.push(format!("save(with = {adapter})")),
        }
        if field.is_stored() && field.is_read && self.0.needs_merge(&field.ty) {
            attributes.push("save(merge = |total, more| *total ^= more)".to_owned());
        }
        if field.is_stored() && field.is_read && field.ty.needs_target() {
            attributes.push("target".to_owned());
        }
        attributes.into_iter().map(|attribute| format!("#[{attribute}] ")).collect()
    }

    fn until(&self, until: &Until, is_read: bool) -> Option<String> {
        let mut options = Vec::from_iter(until.name.iter().map(|name| format!("name = {name:?}")));
        if let Some((old, conversion)) = until.stored.as_ref().filter(|_| is_read) {
            let is_adapter = matches!(conversion, Conversion::Adapter);
            options.extend((!is_adapter).then(|| format!("ty = {}", self.ty(old))));
            options.extend((is_adapter || old.has_adapter()).then(|| format!("with = {}", self.adapter(old))));
            options.extend(match conversion {
                Conversion::Adapter | Conversion::Automatic => None,
                Conversion::IntoVec => Some("convert = into_vec".to_owned()),
                Conversion::Call(call) => {
                    let context = if call.takes_context { ", _cx" } else { "" };
                    Some(format!("convert = |old{context}| {}", invocation(call, ["old".to_owned()])))
                }
            });
        }
        (!options.is_empty()).then(|| format!("until({}, {})", until.version, commas(options)))
    }

    /// The impls that go with a type, by way of the macros in `bridge`.
    fn macros(&self, def: &Def) -> Vec<String> {
        let variants = def.live().map(|variant| {
            let fields = variant.live().into_iter().enumerate();
            let fields = fields.map(|(index, field)| format!("{}: p{index} {index}", field.name));
            format!("{} => {} {{ {} }}", variant.id, Self::path(def, variant), commas(fields))
        });
        let mut lines = vec![format!("mirror!({}: {});", def.name, commas(variants))];
        for helper in def.helpers.iter().filter(|helper| helper.is_read) {
            let state = match helper.field.and_then(|field| def.base().field(field)) {
                Some(field) => format!("field {}", field.name),
                None if helper.until.is_none() => format!("call {}", helper.call.id),
                None => "removed".to_owned(),
            };
            lines.push(format!("helper!({}, {}, {state});", def.name, self.carrier(helper)));
        }
        if let (Kind::Proxied, [field]) = (def.kind, &def.base().fields[..]) {
            lines.push(format!("proxy!({}, {}: {});", def.name, field.name, self.ty(&field.ty)));
        }
        lines.extend(def.has_drop.then(|| format!("note_drops!({});", def.name)));
        lines
    }
}
