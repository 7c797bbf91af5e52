//! Fields that are stored through serde.

use savegame::{Load, Save, Serde};
use serde::{Deserialize, Serialize};

use crate::{follow, load};

#[derive(Save, Load)]
struct Bridged<T>(#[save(serde)] T);

#[derive(Save, Load, Serialize, Deserialize)]
struct Old {
    hp: u8,
}

const OLD: &Bridged<Old> = &Bridged(Old { hp: 7 });

#[test]
fn entering_and_leaving_the_bridge() {
    #[derive(Save, Load)]
    struct Plain<T>(T);
    #[derive(Load)]
    struct Left(#[until(2, with = Serde)] Old);
    #[derive(Load)]
    struct Entered(
        #[until(2, ty = Old)]
        #[save(serde)]
        Old,
    );
    #[derive(Save, Load, Serialize, Deserialize)]
    #[save(with = Serde)]
    struct Whole(u8);
    let plain = &Plain(Old { hp: 7 });
    let left = follow("write `#[until(2, with = Serde)]` on the field", load::<Plain<Old>>(OLD), load::<Left>(OLD));
    let entered =
        follow("write `#[until(2, ty = Old)]` on the field", load::<Bridged<Old>>(plain), load::<Entered>(plain));
    assert_eq!((left.0.hp, entered.0.hp), (7, 7));
    follow("load it as the type that was saved", load::<u8>(&Whole(7)), load::<Whole>(&Whole(7)));
}

#[test]
fn a_field_or_a_variant_that_serde_does_not_find() {
    macro_rules! today {
        ($($item:item)*) => {$(#[derive(Deserialize)] $item)*};
    }
    today! {
        struct Other { health: u8 }
        struct Defaulted { #[serde(default)] health: u8 }
        #[serde(deny_unknown_fields)] struct Aliased { #[serde(alias = "hp")] health: u8 }
        #[serde(deny_unknown_fields)] struct Strict { #[serde(default)] health: u8 }
        enum Renamed { Good(u8) }
        enum AliasedVariant { #[serde(alias = "Ok")] Good(u8) }
    }
    let (other, strict) = (|| load::<Bridged<Other>>(OLD), || load::<Bridged<Strict>>(OLD));
    let (defaulted, aliased) = (|| load::<Bridged<Defaulted>>(OLD), || load::<Bridged<Aliased>>(OLD));
    follow("write `#[serde(default)]` on it if it is new", other(), defaulted());
    assert_eq!(follow("`#[serde(alias = \"old\")]` if it was renamed", other(), aliased()).0.health, 7);
    follow("write `#[serde(alias = \"hp\")]` on the field that it became", strict(), aliased());
    follow("remove `#[serde(deny_unknown_fields)]`", strict(), defaulted());
    let variant = &Bridged(Ok::<u8, u8>(7));
    follow(
        "write `#[serde(alias = \"Ok\")]` on the variant that it became",
        load::<Bridged<Renamed>>(variant),
        load::<Bridged<AliasedVariant>>(variant),
    );
}

#[test]
fn a_value_that_serde_cannot_read() {
    #[derive(Load)]
    struct Converted(
        #[until(2, ty = Old, with = Serde, convert = |old| old.hp.to_string())]
        #[save(serde)]
        String,
    );
    let converted = follow(
        "keep the old type, and write `#[until(N, ty = Old, with = Serde, convert = ...)]` on the bridged field",
        load::<Bridged<String>>(OLD),
        load::<Converted>(OLD),
    );
    assert_eq!(converted.0, "7");

    #[derive(Serialize, Deserialize)]
    struct Seed {
        seed: u128,
    }
    #[derive(Serialize, Deserialize)]
    struct Flattened {
        #[serde(flatten)]
        rng: Seed,
    }
    #[derive(Load)]
    struct Unflattened(
        #[until(2, ty = Seed, with = Serde)]
        #[save(serde)]
        Seed,
    );
    let flattened = &Bridged(Flattened { rng: Seed { seed: u128::MAX } });
    let unflattened = follow(
        "load these saves through a copy of the type without that attribute, named in \
         `#[until(N, ty = Old, with = Serde)]` on the bridged field",
        load::<Bridged<Flattened>>(flattened),
        load::<Unflattened>(flattened),
    );
    assert_eq!(unflattened.0.seed, u128::MAX);
}
