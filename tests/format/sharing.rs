//! Schemas whose paths multiply, and so share their columns.

use std::collections::HashSet;

use fastrand::Rng;
use savegame::inspect::SaveFile;
use savegame::{ErrorKind, Limits, Load, Loader, Save, Saver, Sections};
use savegame_test_support::{assert_round_trip, reload};

use crate::reader;

trait Random {
    fn random(rng: &mut Rng) -> Self;
}

impl Random for i16 {
    fn random(rng: &mut Rng) -> Self {
        rng.i16(..)
    }
}

impl<T: Random> Random for Vec<T> {
    fn random(rng: &mut Rng) -> Self {
        (0..rng.u8(..4)).map(|_| T::random(rng)).collect()
    }
}

/// An enum whose twelve variants each have these two fields.
macro_rules! kinds {
    ($Enum:ident($First:ty, $Second:ty)) => {
        kinds!($Enum($First, $Second): A B C D E F G H I J K L);
    };
    ($Enum:ident($First:ty, $Second:ty): $($Variant:ident)*) => {
        #[derive(Save, Load, Clone, Debug, PartialEq, Eq, Hash)]
        enum $Enum {
            $($Variant($First, $Second)),*
        }

        impl Random for $Enum {
            fn random(rng: &mut Rng) -> Self {
                [$(Self::$Variant),*][rng.u8(..12) as usize](Random::random(rng), Random::random(rng))
            }
        }
    };
}

kinds!(Amount(i16, i16));
kinds!(Condition(Amount, Amount));
kinds!(Effect(Vec<Condition>, Amount));
kinds!(Combo(Effect, Vec<Effect>));

#[derive(Save, Load, Clone, Debug, PartialEq)]
struct Card<T> {
    played: Vec<T>,
    cost: Amount,
    discarded: Vec<T>,
}

fn deck<T: Random>() -> Vec<Card<T>> {
    let rng = &mut Rng::with_seed(1);
    (0..40).map(|_| Card { played: Vec::random(rng), cost: Amount::random(rng), discarded: Vec::random(rng) }).collect()
}

fn file_digest(bytes: &[u8]) -> u128 {
    SaveFile::from_bytes(bytes, Limits::default()).unwrap().digest().unwrap()
}

#[test]
fn a_schema_takes_memory_for_its_types_and_not_its_paths() {
    let (deck, limits) = (deck::<Combo>(), Limits::default().max_schema(64 << 10));
    let bytes = Saver::new().limits(limits).to_bytes(&deck).unwrap();
    assert_eq!(Loader::new().limits(limits).from_bytes::<Vec<Card<Combo>>>(&bytes).unwrap().0, deck);
    assert_eq!((bytes[8], savegame::to_bytes(&deck).unwrap()), (2, bytes.clone()));
    let digests = [savegame::digest(&deck).unwrap(), file_digest(&bytes), reader::Save::read(&bytes).digest()];
    assert_eq!(digests, [0xc2f18ea9d785ddb6922b58e2a267663; 3]);
}

#[test]
fn few_paths_keep_the_first_format() {
    assert_eq!(savegame::to_bytes(&deck::<Condition>()).unwrap()[8], 1);
}

#[test]
fn a_depth_limit_does_not_make_a_schema_share() {
    let nothing: (Option<Amount>, Option<Condition>) = (None, None);
    let error = Saver::new().limits(Limits::default().max_depth(1)).to_bytes(&nothing).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}

#[test]
fn what_fits_with_a_column_for_each_path_keeps_that_digest() {
    let keys: HashSet<_> = deck::<Amount>().into_iter().map(|card| (card.cost, card.played)).collect();
    let (plain, keyed) = (deck::<Effect>(), (deck::<Effect>(), keys));
    let files = [savegame::to_bytes(&plain).unwrap(), savegame::to_bytes(&keyed).unwrap()];
    let digests = [savegame::digest(&plain).unwrap(), savegame::digest(&keyed).unwrap()];
    // Release 0.1.0 gives these.
    assert_eq!(digests, [0x7fc986557981babc9e7e90c303994995, 0x75db4efa31a462915c8f999c5f8d1f55]);
    assert_eq!(files.map(|file| (file[8], file_digest(&file))), digests.map(|digest| (2, digest)));
    assert_round_trip(&keyed);
}

#[test]
fn keys_share_their_columns_if_nothing_else_fits() {
    assert_round_trip(&deck::<Combo>().into_iter().flat_map(|card| card.played).collect::<HashSet<_>>());
}

#[test]
fn fields_that_share_columns_can_be_reordered_and_removed() {
    #[derive(Load, Debug, PartialEq)]
    struct Reordered {
        discarded: Vec<Combo>,
        cost: Amount,
        played: Vec<Combo>,
    }
    #[derive(Load, Debug, PartialEq)]
    #[removed(2, played)]
    struct Shorter {
        cost: Amount,
        discarded: Vec<Combo>,
    }
    let cards = || deck::<Combo>().into_iter();
    let reordered = cards().map(|Card { played, cost, discarded }| Reordered { played, cost, discarded });
    assert_eq!(reload::<Vec<Reordered>>(&deck::<Combo>()), Vec::from_iter(reordered));
    let shorter = cards().map(|Card { cost, discarded, .. }| Shorter { cost, discarded });
    assert_eq!(reload::<Vec<Shorter>>(&deck::<Combo>()), Vec::from_iter(shorter));
}

#[test]
fn an_unclaimed_section_keeps_its_columns_beside_shared_ones() {
    let mut all = Sections::new();
    all.insert("small", deck::<Condition>()).unwrap();
    let mut game: Sections = reload(&all);
    game.insert("large", deck::<Combo>()).unwrap();
    all.register::<Vec<Card<Combo>>>("large").unwrap();
    let bytes = savegame::to_bytes(&reload::<Sections>(&game)).unwrap();
    let (loaded, _) = Loader::new().sections(&all).from_bytes::<Sections>(&bytes).unwrap();
    assert_eq!((loaded.get("small"), loaded.get("large")), (Some(&deck::<Condition>()), Some(&deck::<Combo>())));
}
