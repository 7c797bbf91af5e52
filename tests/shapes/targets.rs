//! The walk that the derive generates reaches references in every shape.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use savegame::{Arena, As, Load, Save, Targeter};

type Link = Targeter<u8>;

/// Checks that remapping a value made around a handle gives one made around the new handle.
#[track_caller]
fn assert_walked<T: Load + PartialEq + std::fmt::Debug>(make: impl Fn(Link) -> T) {
    let (mut world, mut pasted) = (Arena::new(), Arena::new());
    world.insert(0);
    let old = pasted.insert(1);
    let remap = world.append(pasted);
    let mut value = make(old);
    remap.apply(&mut value);
    assert_ne!(value, make(old));
    assert_eq!(value, make(remap.get(old).unwrap()));
}

#[derive(Save, Load, Clone, Debug, PartialEq)]
struct Direct {
    #[target]
    link: Link,
}

#[test]
fn marked_fields_are_walked_and_their_parents_need_no_mark() {
    #[derive(Save, Load, Debug, PartialEq)]
    enum Parent {
        Child(Vec<Direct>),
        Keys(u8, #[target] BTreeMap<Link, (u8, Option<Link>)>),
    }
    assert_walked(|link| Parent::Child(vec![Direct { link }]));
    assert_walked(|link| Parent::Keys(0, [(link, (1, Some(link)))].into()));
}

#[test]
fn a_generic_field_is_walked_without_a_mark() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Wrapper<T>(Vec<T>);
    assert_walked(|link| Wrapper(vec![link]));
}

#[test]
fn packed_transparent_and_skipped_fields_are_walked() {
    #[derive(Save, Load, Clone, Copy, Debug, PartialEq)]
    #[repr(C, packed)]
    struct Packed(u8, #[target] Link);
    #[derive(Save, Load, Debug, PartialEq)]
    #[save(transparent)]
    struct Transparent(#[target] Link);
    #[derive(Save, Load, Debug, PartialEq)]
    struct Cached {
        #[target]
        #[save(skip)]
        link: Link,
    }
    assert_walked(|link| (Packed(0, link), Transparent(link), Cached { link }));
}

#[test]
fn a_value_behind_a_proxy_is_walked_if_it_is_marked() {
    #[derive(Clone, Debug, PartialEq)]
    struct Foreign(Link);
    #[derive(Save, Load, Clone, Debug, PartialEq)]
    #[save(with = As<Direct>)]
    struct Own(#[target] Link);
    macro_rules! proxied {
        ($($name:ident),*) => {$(
            impl From<$name> for Direct {
                fn from(value: $name) -> Self {
                    Self { link: value.0 }
                }
            }
            impl From<Direct> for $name {
                fn from(proxy: Direct) -> Self {
                    Self(proxy.link)
                }
            }
        )*};
    }
    proxied!(Foreign, Own);
    #[derive(Save, Load, Debug, PartialEq)]
    struct Holder(
        #[target]
        #[save(with = As<Direct>)]
        Foreign,
        Own,
    );
    assert_walked(|link| Holder(Foreign(link), Own(link)));
}

#[test]
fn a_cell_inside_a_shared_object_is_walked() {
    #[derive(Save, Load, Debug, PartialEq)]
    enum Shared {
        Cells(#[target] Cell<Link>, #[save(with = Vec<_>)] Vec<RefCell<Direct>>),
    }
    assert_walked(|link| Rc::new(Shared::Cells(Cell::new(link), vec![RefCell::new(Direct { link })])));
}
