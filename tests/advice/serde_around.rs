//! Containers that serde stores around our elements.

use std::cell::Cell;

use savegame::{Adapter, Load, LoadContext, Result, Save, SaveContext, SerdeAround, to_bytes};
use serde::{Deserialize, Serialize};

use crate::{follow, load};

#[derive(Save, Load)]
#[save(serde_element)]
struct Unit(u8);

#[derive(Save, Load)]
struct Units<C>(#[save(with = SerdeAround<Unit>)] C);

#[test]
fn an_element_that_the_field_does_not_list() {
    #[derive(Save)]
    #[save(serde_element)]
    struct Road;
    #[derive(Save)]
    struct Bridged(#[save(serde)] [Unit; 1]);
    #[derive(Save)]
    struct Both(#[save(with = SerdeAround<(Unit, Road)>)] (Unit, Road));
    follow(
        "name it in `#[save(with = SerdeAround<...>)]` on the bridged field",
        to_bytes(&Bridged([Unit(7)])),
        to_bytes(&Units([Unit(7)])),
    );
    follow(
        "add it to the field's `SerdeAround<(A, B)>`",
        to_bytes(&Units((Unit(7), Road))),
        to_bytes(&Both((Unit(7), Road))),
    );
}

#[test]
fn an_element_in_another_elements_serde_field() {
    #[derive(Save)]
    #[save(serde_element)]
    struct Bridged(#[save(serde)] [Unit; 1]);
    #[derive(Save)]
    #[save(serde_element)]
    struct Around(#[save(with = SerdeAround<Unit>)] [Unit; 1]);
    #[derive(Save)]
    struct Outer<E>(#[save(with = SerdeAround<(E, Unit)>)] Vec<E>);
    follow(
        "write `#[save(with = SerdeAround<...>)]` on that inner field too",
        to_bytes(&Outer(vec![Bridged([Unit(7)])])),
        to_bytes(&Outer(vec![Around([Unit(7)])])),
    );
}

#[test]
fn an_element_that_serde_buffers_while_saving() {
    #[derive(Serialize)]
    enum Order {
        Attack { unit: Unit },
    }
    #[derive(Serialize)]
    struct Flat {
        #[serde(flatten)]
        order: Order,
    }
    let order = || Order::Attack { unit: Unit(7) };
    follow("remove `flatten`", to_bytes(&Units(Flat { order: order() })), to_bytes(&Units(order())));
}

#[test]
fn a_container_that_serializes_differently_each_time() {
    struct Restless(Cell<u8>, Unit);
    impl Serialize for Restless {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            (self.0.replace(self.0.get() + 1), &self.1).serialize(serializer)
        }
    }
    struct Inner;
    impl Adapter<Restless> for Inner {
        type Saved<'a> = &'a Unit;
        type Loaded = Unit;

        fn save<'a>(value: &'a Restless, _: &mut SaveContext) -> Result<&'a Unit> {
            Ok(&value.1)
        }

        fn load(unit: Unit, _: &mut LoadContext) -> Result<Restless> {
            Ok(Restless(Cell::new(0), unit))
        }
    }
    #[derive(Save)]
    struct Adapted(#[save(with = Inner)] Restless);
    let restless = || Restless(Cell::new(0), Unit(7));
    follow("store it through an `Adapter` of your own", to_bytes(&Units(restless())), to_bytes(&Adapted(restless())));
}

#[test]
fn a_container_that_does_not_read_each_element_once() {
    #[derive(Serialize, Deserialize)]
    struct Pair {
        leader: Unit,
        aide: Unit,
    }
    #[derive(Serialize, Deserialize)]
    struct Alone {
        leader: Unit,
    }
    #[derive(Load)]
    struct Kept(#[until(2, ty = Pair, with = SerdeAround<Unit>, convert = |old| old.aide)] Unit);
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Guessed {
        Numbered { leader: Unit, number: u8 },
        Alone(Alone),
        Nothing {},
    }
    let old = &Units(Pair { leader: Unit(7), aide: Unit(8) });
    let kept = follow(
        "keep the old container's type, and write `#[until(N, ty = Old, with = SerdeAround<...>, convert = ...)]` on the field",
        load::<Units<Alone>>(old).map(|alone| alone.0.leader),
        load::<Kept>(old),
    );
    assert_eq!(kept.0.0, 8);
    follow(
        "load these saves through a type that reads it once, named in `#[until(N, ty = Old, ...)]`",
        load::<Units<Guessed>>(old),
        load::<Kept>(old),
    );
}
