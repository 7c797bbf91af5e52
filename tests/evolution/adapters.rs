//! Storing foreign types, and changing how a field is stored.

use std::collections::BTreeMap;

use savegame::{Adapter, As, Error, ErrorKind, Load, LoadContext, Loader, Result, Save, SaveContext, Saver};
use savegame_test_support::{assert_round_trip, refusal, reload};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct ForeignKeyCode(u16);

impl From<ForeignKeyCode> for u16 {
    fn from(key: ForeignKeyCode) -> Self {
        key.0
    }
}

impl TryFrom<u16> for ForeignKeyCode {
    type Error = &'static str;

    fn try_from(code: u16) -> Result<Self, &'static str> {
        if code < 500 { Ok(Self(code)) } else { Err("no such key") }
    }
}

#[derive(Save, Load, Debug, PartialEq)]
enum Action {
    Jump,
    Use(u8),
}

#[derive(Save, Load, Debug, PartialEq)]
struct Bindings {
    #[save(with = Vec<(As<u16>, _)>)]
    keys: Vec<(ForeignKeyCode, Action)>,
}

#[derive(Save, Load, Debug, PartialEq)]
struct RawBindings {
    keys: Vec<(u16, Action)>,
}

#[test]
fn a_foreign_type_in_a_container_needs_no_newtype() {
    let bindings = Bindings { keys: vec![(ForeignKeyCode(32), Action::Jump), (ForeignKeyCode(69), Action::Use(2))] };
    assert_round_trip(&bindings);
    assert_eq!(reload::<RawBindings>(&bindings).keys, [(32, Action::Jump), (69, Action::Use(2))]);
}

#[test]
fn adapters_nest_in_maps_options_boxes_and_arrays() {
    type Nest<T> = BTreeMap<T, Option<Box<[T; 2]>>>;
    #[derive(Save, Load, Debug, PartialEq)]
    struct Chords(#[save(with = Nest<As<u16>>)] Nest<ForeignKeyCode>);
    let [a, b, c] = [1, 2, 3].map(ForeignKeyCode);
    assert_round_trip(&Chords([(a, Some(Box::new([b, c]))), (b, None)].into()));
}

#[test]
fn a_proxy_that_does_not_convert_names_the_value() {
    let error = refusal::<Bindings>(&RawBindings { keys: vec![(1, Action::Jump), (900, Action::Jump)] });
    assert_eq!(error.kind(), ErrorKind::InvalidValue);
    assert!(error.path().starts_with("keys[1]") && error.to_string().contains("no such key"), "{error}");
}

#[derive(Debug, PartialEq)]
struct AssetHandle(usize);

struct Assets(Vec<&'static str>);

struct ByName;

impl Adapter<AssetHandle> for ByName {
    type Saved<'a> = &'static str;
    type Loaded = String;

    fn save(handle: &AssetHandle, cx: &mut SaveContext) -> Result<&'static str> {
        Ok(cx.get::<Assets>()?.0[handle.0])
    }

    fn load(name: String, cx: &mut LoadContext) -> Result<AssetHandle> {
        let index = cx.get::<Assets>()?.0.iter().position(|known| *known == name);
        index.map(AssetHandle).ok_or_else(|| Error::custom(format!("no asset is named {name}")))
    }
}

#[test]
fn an_asset_handle_is_saved_by_name_and_resolved_through_the_context() {
    #[derive(Save, Load, Debug)]
    struct Sprite {
        #[save(with = Option<ByName>)]
        image: Option<AssetHandle>,
    }
    let sprite = Sprite { image: Some(AssetHandle(0)) };
    let bytes = Saver::new().context(Assets(vec!["orc.png", "elf.png"])).to_bytes(&sprite).unwrap();
    let load = |assets| Loader::new().context(Assets(assets)).from_bytes::<Sprite>(&bytes);
    assert_eq!(load(vec!["elf.png", "imp.png", "orc.png"]).unwrap().0.image, Some(AssetHandle(2)));
    assert_eq!(load(vec![]).unwrap_err().to_string(), "image: no asset is named orc.png");
}

#[test]
fn a_type_is_stored_through_an_adapter_that_borrows() {
    #[derive(Save, Load, Debug, PartialEq)]
    #[save(with = Used)]
    struct Buffer {
        bytes: [u8; 8],
        used: usize,
    }
    struct Used;
    impl Adapter<Buffer> for Used {
        type Saved<'a> = &'a [u8];
        type Loaded = Vec<u8>;

        fn save<'a>(buffer: &'a Buffer, _: &mut SaveContext) -> Result<&'a [u8]> {
            Ok(&buffer.bytes[..buffer.used])
        }

        fn load(used: Vec<u8>, _: &mut LoadContext) -> Result<Buffer> {
            Ok(Buffer { bytes: std::array::from_fn(|index| used.get(index).copied().unwrap_or(0)), used: used.len() })
        }
    }
    let buffer = Buffer { bytes: [1, 2, 0, 0, 0, 0, 0, 0], used: 2 };
    assert_round_trip(&buffer);
    assert_eq!(reload::<Vec<u8>>(&buffer), [1, 2]);
}

#[test]
fn until_with_retypes_elements() {
    #[derive(Save, Load)]
    struct Vec2(f32, f32);
    #[derive(Save, Load, Debug, PartialEq)]
    struct Vec3(f32, f32, f32);
    impl From<Vec2> for Vec3 {
        fn from(flat: Vec2) -> Self {
            Self(flat.0, flat.1, 0.0)
        }
    }
    #[derive(Save)]
    struct Flat(Vec<Vec2>);
    #[derive(Save, Load, Debug, PartialEq)]
    struct Route(#[until(2, with = Vec<As<Vec2>>)] Vec<Vec3>);

    assert_eq!(reload::<Route>(&Flat(vec![Vec2(1.0, 2.0)])).0, [Vec3(1.0, 2.0, 0.0)]);
    assert_round_trip(&Route(vec![Vec3(1.0, 2.0, 3.0)]));
}

#[test]
fn a_rename_keeps_the_adapter_and_another_type_drops_it() {
    #[derive(Save)]
    struct First(u8);
    #[derive(Save)]
    #[save(oldest = 2)]
    struct Second(#[save(with = As<u16>)] ForeignKeyCode);
    #[derive(Load)]
    struct Third {
        #[until(2, ty = u8, convert = |old| ForeignKeyCode(old.into()))]
        #[until(3, name = "0")]
        #[save(with = As<u16>)]
        key: ForeignKeyCode,
    }
    #[derive(Load)]
    struct Unwrapped(#[until(3, ty = ForeignKeyCode, with = As<u16>, convert = |old| old.0.to_string())] String);

    assert_eq!(reload::<Third>(&First(1)).key, ForeignKeyCode(1));
    assert_eq!(reload::<Third>(&Second(ForeignKeyCode(2))).key, ForeignKeyCode(2));
    assert_eq!(reload::<Unwrapped>(&Second(ForeignKeyCode(3))).0, "3");
}

#[test]
fn a_field_joins_the_serde_bridge_and_leaves_it() {
    #[derive(Save, Load, serde::Serialize, serde::Deserialize, Debug, PartialEq)]
    struct Looks {
        hair: String,
    }
    #[derive(Save)]
    struct Before(Looks);
    #[derive(Save, Load)]
    struct Bridged(
        #[until(2, with = _)]
        #[save(serde)]
        Looks,
    );
    #[derive(Load)]
    struct After(
        #[until(2, with = _)]
        #[until(3, with = savegame::Serde)]
        Looks,
    );
    #[derive(Load)]
    #[removed(3, #[until(2, with = _)] #[save(serde)] 0: Looks)]
    struct Removed {
        #[since(3, default = _0.hair)]
        hair: String,
    }
    let before = Before(Looks { hair: "red".into() });
    let bridged: Bridged = reload(&before);
    assert_eq!([&bridged.0, &reload::<After>(&before).0, &reload::<After>(&bridged).0], [&before.0; 3]);
    assert_eq!(reload::<Removed>(&bridged).hair, "red");
}
