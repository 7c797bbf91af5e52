//! `#[savegame::dynamic]`, on a trait and on each `impl` of it.

mod arguments;
mod expand;

use arguments::Arguments;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Item, ItemImpl, ItemTrait, TraitItem};

use crate::errors::Errors;

pub fn attribute(arguments: TokenStream, item: Item) -> TokenStream {
    let errors = Errors::default();
    let arguments = Arguments::parse(arguments, &errors);
    let expanded = match &item {
        Item::Trait(item) if check_trait(item, &arguments, &errors) => expand::on_trait(item, &arguments.runtime),
        Item::Impl(item) if let Some((path, _)) = &item.trait_ => match check_impl(item, &arguments, &errors) {
            true => expand::on_impl(item, path, &arguments),
            false => expand::stub(item, &arguments.runtime),
        },
        Item::Trait(_) => quote!(#item),
        _ => {
            errors.at(Span::call_site(), "`#[savegame::dynamic]` goes on a trait, and on each `impl` of that trait");
            quote!(#item)
        }
    };
    let errors = errors.into_tokens();
    quote!(#errors #expanded)
}

/// Returns whether the trait has one `dyn` type, which is what keeps the list of its implementors.
fn check_trait(item: &ItemTrait, arguments: &Arguments, errors: &Errors) -> bool {
    if let Some(name) = arguments.name.iter().chain(&arguments.old_names).next() {
        errors.on(name, "a trait is stored under no name; give one in the attribute of each `impl`");
    }
    let before = errors.count();
    if !item.generics.params.is_empty() {
        errors.on(&item.generics, "a dynamic trait cannot have parameters; write a trait for each type");
    }
    for member in &item.items {
        if let TraitItem::Type(member) = member
            && member.generics.where_clause.is_none()
        {
            errors.on(&member.ident, "a dynamic trait cannot have an associated type; name the type in the methods");
        }
    }
    errors.count() == before
}

/// Returns whether the `impl` is for one type, under names that differ.
fn check_impl(item: &ItemImpl, arguments: &Arguments, errors: &Errors) -> bool {
    if arguments.name.is_none() && errors.count() == 0 {
        errors.at(Span::call_site(), "give the name to save this type under, as in `#[savegame::dynamic(\"burn\")]`");
    }
    let names: Vec<_> = arguments.name.iter().chain(&arguments.old_names).collect();
    for (position, name) in names.iter().enumerate() {
        if name.value().is_empty() {
            errors.on(name, "a name cannot be empty");
        } else if names[..position].iter().any(|earlier| earlier.value() == name.value()) {
            errors.on(name, "this name is given twice; delete this `was`");
        }
    }
    if !item.generics.params.is_empty() {
        let message =
            "a load could not tell which type to build; write an `impl` for each type, with a name of its own";
        errors.on(&item.generics, message);
    }
    errors.count() == 0
}
