//! A recorded shape as an attribute would name it.

use super::model::{BRIDGE, Constructor, Label, Type};
use super::names::written;
use super::print::built;

/// The option of an `until` that stands for this shape.
pub(super) fn old_form(shape: &Type) -> String {
    match shape {
        Type::Named(_, Label::Adapter(name)) => format!("with = {name}"),
        Type::Named(inner, Label::Holds(..)) => old_form(inner),
        Type::Named(inner, _) if matches!(**inner, Type::Built(Constructor::Word("Weak"), _)) => old_form(inner),
        Type::Named(inner, Label::Type(name))
            if let Type::Named(_, Label::Adapter(adapter)) = &**inner
                && adapter.starts_with("As<") =>
        {
            format!("ty = {name}, with = {adapter}")
        }
        Type::Built(Constructor::Word(BRIDGE), _) => format!("with = {BRIDGE}"),
        _ => format!("ty = {}", as_rust(shape)),
    }
}

/// A type that has this shape.
fn as_rust(shape: &Type) -> String {
    match shape {
        Type::Named(inner, Label::Type(name)) if !matches!(**inner, Type::Built(Constructor::Word("Weak"), _)) => {
            name.clone()
        }
        Type::Named(inner, _) => as_rust(inner),
        Type::Built(Constructor::Tuple, parts) if parts.len() == 1 => format!("({},)", as_rust(&parts[0])),
        Type::Built(constructor, parts) => {
            let constructor =
                if *constructor == Constructor::Word("Map") { &Constructor::Word("BTreeMap") } else { constructor };
            built(constructor, parts.iter().map(as_rust).collect())
        }
        Type::Derived(name) => written(name),
        Type::Any => "_".to_owned(),
    }
}
