use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::rc::{Rc, Weak};
use std::time::Instant;

use savegame::{Adapter, As, Load, LoadContext, Result, Save, SaveContext, Targeter};
use savegame_test_support::{assert_round_trip, reload};

#[test]
fn one_generic_type_is_stored_with_several_arguments() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Pair<A, B: Clone = u8>(A, B)
    where
        A: Debug;
    #[derive(Save, Load, Debug, PartialEq)]
    enum Either<L, R> {
        Left(L),
        Right { right: R },
    }
    assert_round_trip(&(Pair('a', 1u8), Pair(Pair(2u64, 3i8), String::from("b"))));
    assert_round_trip(&vec![Either::Left(1u8), Either::Right { right: Either::<char, u8>::Left('x') }]);
}

#[test]
fn const_parameters_size_fields() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Grid<T, const W: usize, const H: usize = 2>([[T; W]; H]);
    #[derive(Save, Load, Debug, PartialEq)]
    struct Fixed([u8; Self::LEN]);
    impl Fixed {
        const LEN: usize = 2;
    }
    assert_round_trip(&(Grid([[1u8, 2, 3], [4, 5, 6]]), Grid([[7u8]]), Fixed([8, 9])));
}

trait Rules {
    type Score;
    type Piece<'a>;
}

#[derive(Debug, PartialEq)]
struct Chess;

impl Rules for Chess {
    type Score = i32;
    type Piece<'a> = char;
}

#[test]
fn associated_types_are_bounded_in_their_owners_stead() {
    #[derive(Save, Load)]
    struct Game<R: Rules> {
        score: R::Score,
        pieces: Vec<<R as Rules>::Piece<'static>>,
    }
    let loaded: Game<Chess> = reload(&Game::<Chess> { score: -3, pieces: vec!['K'] });
    assert_eq!((loaded.score, loaded.pieces), (-3, vec!['K']));
}

#[test]
fn parameters_that_are_not_stored_need_no_bounds() {
    #[derive(Save, Load)]
    struct Handle<T> {
        id: u8,
        kind: PhantomData<T>,
        #[target]
        other: Targeter<T>,
        #[save(skip)]
        cache: Option<T>,
    }
    let handle = Handle { id: 4, kind: PhantomData, other: Targeter::default(), cache: Some(Instant::now()) };
    let loaded: Handle<Instant> = reload(&handle);
    assert_eq!((loaded.id, loaded.cache), (4, None));
}

#[test]
fn keys_and_hashers_get_the_bounds_that_their_collections_need() {
    #[derive(Save, Load)]
    struct Index<K, V, S> {
        sorted: BTreeMap<K, BTreeSet<V>>,
        hashed: HashMap<K, HashSet<V>, S>,
    }
    let index = Index { sorted: [(1u8, ['a'].into())].into(), hashed: HashMap::from([(2, ['b'].into())]) };
    let loaded: Index<u8, char, std::hash::RandomState> = reload(&index);
    assert_eq!((loaded.sorted, loaded.hashed), (index.sorted, index.hashed));
}

#[test]
fn a_new_generic_field_needs_a_default_only_to_load() {
    #[derive(Save)]
    struct Old {}
    #[derive(Save)]
    struct NoDefault(u8);
    #[derive(Save, Load)]
    struct New<T> {
        #[since(2)]
        value: T,
    }
    assert_eq!(reload::<New<u8>>(&Old {}).value, 0);
    assert_eq!(reload::<New<(u8, Plain)>>(&New { value: (1u8, NoDefault(2)) }).value.1.0, 2);
    #[derive(Load, Default)]
    struct Plain(u8);
}

#[test]
fn adapters_and_proxies_bring_their_own_bounds() {
    #[derive(Clone)]
    struct Foreign<T>(T);
    #[derive(Save, Load)]
    struct Proxy<T>(T);
    impl<T> From<Foreign<T>> for Proxy<T> {
        fn from(foreign: Foreign<T>) -> Self {
            Self(foreign.0)
        }
    }
    impl<T> From<Proxy<T>> for Foreign<T> {
        fn from(proxy: Proxy<T>) -> Self {
            Self(proxy.0)
        }
    }
    struct AsText;
    impl<T: ToString + std::str::FromStr> Adapter<T> for AsText {
        type Saved<'a>
            = String
        where
            T: 'a;
        type Loaded = String;

        fn save(value: &T, _: &mut SaveContext) -> Result<String> {
            Ok(value.to_string())
        }

        fn load(text: String, _: &mut LoadContext) -> Result<T> {
            text.parse().map_err(|_| savegame::Error::custom(text))
        }
    }
    #[derive(Save, Load)]
    struct Holder<T: Clone, K, V> {
        #[save(with = As<Proxy<T>>)]
        foreign: Foreign<T>,
        #[save(with = Vec<(AsText, _)>)]
        pairs: Vec<(K, V)>,
    }
    let home = std::net::Ipv6Addr::LOCALHOST;
    let loaded: Holder<u8, std::net::Ipv6Addr, char> =
        reload(&Holder { foreign: Foreign(1u8), pairs: vec![(home, 'v')] });
    assert_eq!((loaded.foreign.0, loaded.pairs), (1, vec![(home, 'v')]));
}

#[test]
fn written_bounds_replace_the_inferred_ones() {
    #[derive(Save, Load)]
    struct Score<R: Rules>(R::Score);
    #[derive(Save, Load)]
    #[save(bound(save = "R::Score: Save", load = "R::Score: Load"))]
    struct Table<R: Rules>(Vec<Score<R>>);
    #[derive(Save, Load)]
    #[save(bound = "R::Score: Save + Load")]
    struct League<R: Rules>(Table<R>);

    let loaded: League<Chess> = reload(&League::<Chess>(Table(vec![Score(5)])));
    assert_eq!(loaded.0.0[0].0, 5);
}

#[test]
fn a_generic_type_has_a_history_in_its_parameter() {
    #[derive(Save, Load)]
    struct Single<T>(T);
    #[derive(Save, Load, Debug, PartialEq)]
    #[until(2, ty = Single<T>, convert = |old| Self { all: vec![old.0], count: 1 })]
    #[migrate(3, count = all.len() * 10)]
    struct Many<T> {
        all: Vec<T>,
        count: usize,
    }
    assert_eq!(reload::<Many<char>>(&Single('a')), Many { all: vec!['a'], count: 10 });
}

#[test]
fn a_parameter_behind_serde_needs_only_serdes_traits() {
    #[derive(Save, Load, Debug, PartialEq)]
    struct Field<K, V>(#[save(with = Vec<(savegame::Serde, _)>)] Vec<(K, V)>, #[save(serde)] Option<K>);
    #[derive(Save, Load, serde::Serialize, serde::Deserialize, Debug, PartialEq)]
    #[save(with = savegame::Serde)]
    struct Whole<T>(T);
    let value = serde_json::json!({ "level": 3 });
    assert_round_trip(&(Field(vec![(value.clone(), 1u8)], None), Whole(value)));
}

#[test]
fn a_shared_parameter_needs_no_written_bound() {
    #[derive(Save, Load)]
    struct Node<T> {
        value: Rc<T>,
        parent: Weak<Node<T>>,
    }
    let value = Rc::new('x');
    let nodes = [(); 2].map(|()| Node { value: value.clone(), parent: Weak::new() });
    let [first, second] = reload::<[Node<char>; 2]>(&nodes);
    assert!(Rc::ptr_eq(&first.value, &second.value) && first.parent.upgrade().is_none());
}

#[test]
fn ids_and_object_references_ask_nothing_of_their_parameter() {
    use savegame::content::{Content, ContentKind, Id};
    use savegame::objects::SafeRef;

    struct Item;
    impl ContentKind for Item {
        const NAME: &'static str = "item";
    }
    #[derive(Save, Load)]
    struct Chest<K: ContentKind, T> {
        items: Vec<Id<K>>,
        owners: Vec<SafeRef<T>>,
    }
    let mut content = Content::builder();
    let chest = Chest::<Item, Instant> { items: vec![content.register("plate")], owners: Vec::new() };
    let content = content.build().unwrap();
    let bytes = savegame::Saver::new().content(&content).to_bytes(&chest).unwrap();
    let (loaded, _) = savegame::Loader::new().content(&content).from_bytes::<Chest<Item, Instant>>(&bytes).unwrap();
    assert_eq!(loaded.items, chest.items);
}
