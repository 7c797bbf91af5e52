//! The kinds of element that a `SerdeAround` lists. One kind is stored as itself, and several as a tuple of
//! `Option`s, of which one is `Some`. So all elements are in one list, in the order in which serde meets them.

use std::any::Any;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::engine::{Load, OnStack, Reader, Save, Walker, Writer};
use crate::error::{Error, Result};
use crate::schema::entries::OptionEntry;
use crate::schema::{Expected, Handle, Saved};

/// A type that derives `Save` and has `#[save(serde_element)]`.
pub trait SavedElement: Save + Serialize + Any {}

/// A type that derives `Load` and has `#[save(serde_element)]`.
pub trait LoadedElement: Load + DeserializeOwned {}

/// What a load holds for each element, besides the element itself.
pub(super) type Boxed = Option<Box<dyn Any>>;

#[allow(missing_docs)]
pub trait SavedKinds {
    fn saved() -> Saved;
    fn lists(element: &dyn Any) -> bool;
    /// Saves an element that is listed.
    fn save(element: &dyn Any, writer: &mut Writer<'_>, at: Handle) -> Result<()>;
}

#[allow(missing_docs)]
pub trait LoadedKinds {
    fn expected() -> Expected;
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<Box<dyn Any>>;
    fn walk(&mut self, walker: &mut Walker<'_>);
    fn walk_shared(element: &dyn Any, walker: &mut Walker<'_>);
}

impl<T: SavedElement> SavedKinds for T {
    fn saved() -> Saved {
        T::__saved()
    }

    fn lists(element: &dyn Any) -> bool {
        element.is::<T>()
    }

    fn save(element: &dyn Any, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        writer.budget.spend_on::<T>(1)?;
        writer.one::<T, T::__Batching>(element.downcast_ref().expect("the element is listed"), at)
    }
}

impl<T: LoadedElement> LoadedKinds for T {
    fn expected() -> Expected {
        T::__expected()
    }

    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<Box<dyn Any>> {
        reader.budget.spend_on::<T>(1)?;
        reader.with_stack_for::<T, _>(|reader| Ok(Box::new(reader.one::<T, T::__Batching>(at)?) as _))
    }

    fn walk(&mut self, walker: &mut Walker<'_>) {
        self.__walk(walker);
    }

    fn walk_shared(element: &dyn Any, walker: &mut Walker<'_>) {
        element.downcast_ref::<T>().into_iter().for_each(|element| element.__walk_shared(walker));
    }
}

type SaveKind = (fn(&dyn Any) -> bool, fn(&dyn Any, &mut Writer<'_>, Handle) -> Result<()>);
type LoadKind = fn(&mut Reader<'_>, Handle) -> Result<Box<dyn Any>>;

fn save_one_of(kinds: &[SaveKind], element: &dyn Any, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
    let own = kinds.iter().position(|(lists, _)| lists(element));
    for (position, (_, save)) in kinds.iter().enumerate() {
        let OptionEntry { flags, value } = writer.entry(writer.entries.handle(at.field(position as u32)));
        writer.put(flags, [u8::from(own == Some(position))]);
        if own == Some(position) {
            save(element, writer, value).map_err(|error| error.in_field(&position.to_string()))?;
        }
    }
    Ok(())
}

fn load_one_of(kinds: &[LoadKind], reader: &mut Reader<'_>, at: Handle) -> Result<Box<dyn Any>> {
    let ambiguous = || Error::invalid("exactly one part of this element has to be `Some`");
    let mut element = None;
    for (position, load) in kinds.iter().enumerate() {
        let OptionEntry { flags, value } = reader.entry(reader.entries.handle(at.field(position as u32)));
        if reader.take_flag(flags)? {
            let loaded = load(reader, value).map_err(|error| error.in_field(&position.to_string()))?;
            element.replace(loaded).map_or(Ok(()), |_| Err(ambiguous()))?;
        }
    }
    element.ok_or_else(ambiguous)
}

/// Implements each suffix of the list that has two kinds or more.
macro_rules! tuples {
    ($Last:ident) => {};
    ($First:ident $($Rest:ident)+) => {
        tuples!(@one $First $($Rest)+);
        tuples!($($Rest)+);
    };
    (@one $($T:ident)+) => {
        impl<$($T: SavedElement),+> SavedKinds for ($($T,)+) {
            fn saved() -> Saved {
                <($(Option<$T>,)+)>::__saved()
            }

            fn lists(element: &dyn Any) -> bool {
                $($T::lists(element))||+
            }

            fn save(element: &dyn Any, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
                save_one_of(&[$(($T::lists, <$T as SavedKinds>::save)),+], element, writer, at)
            }
        }

        impl<$($T: LoadedElement),+> LoadedKinds for ($($T,)+) {
            fn expected() -> Expected {
                Expected::Tuple(const { &[$(|| Expected::Named(crate::schema::Name::Required, Option::<$T>::__expected)),+] })
            }

            fn load(reader: &mut Reader<'_>, at: Handle) -> Result<Box<dyn Any>> {
                load_one_of(&[$(<$T as LoadedKinds>::load),+], reader, at)
            }

            fn walk(&mut self, walker: &mut Walker<'_>) {
                self.__walk(walker);
            }

            fn walk_shared(element: &dyn Any, walker: &mut Walker<'_>) {
                $(<$T as LoadedKinds>::walk_shared(element, walker);)+
            }
        }
    };
}

tuples!(A B C D E F G H);
