//! Times the one-line calls on a card game whose enums, of 10, 20 and 30 variants, hold each other.

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use savegame::{Load, Save};
use serde::{Deserialize, Serialize};

const ROUNDS: usize = 201;

macro_rules! kinds {
    ($Enum:ident($First:ty, $Second:ty): $($Variant:ident)*) => {
        #[derive(Save, Load, Serialize, Deserialize)]
        enum $Enum {
            $($Variant($First, $Second)),*
        }

        impl $Enum {
            fn any(first: $First, second: $Second, rng: &mut Rng) -> Self {
                let variants = [$(Self::$Variant),*];
                variants[rng.usize(..variants.len())](first, second)
            }
        }
    };
}

kinds!(Amount(i32, u8): A B C D E F G H I J);
kinds!(Condition(Amount, Amount): A B C D E F G H I J K L M N O P Q R S T);
kinds!(Effect(Option<Condition>, Amount): A B C D E F G H I J K L M N O P Q R S T U V W X Y Z Aa Ab Ac Ad);

/// What it does when it is played, and when it is discarded.
type Card = (Vec<Effect>, Vec<Effect>);

#[derive(Save, Load, Serialize, Deserialize)]
struct Game {
    deck: Vec<Card>,
    hand: Vec<Card>,
    discard: Vec<Card>,
}

fn game(cards_per_pile: usize) -> Game {
    let rng = &mut Rng::with_seed(1);
    let amount = |rng: &mut Rng| Amount::any(rng.i32(-20..20), rng.u8(..4), rng);
    let effect = |rng: &mut Rng| {
        let condition = rng.bool().then(|| Condition::any(amount(rng), amount(rng), rng));
        Effect::any(condition, amount(rng), rng)
    };
    let mut effects = || (0..rng.u8(..4)).map(|_| effect(rng)).collect();
    let mut pile = || (0..cards_per_pile).map(|_| (effects(), effects())).collect();
    Game { deck: pile(), hand: pile(), discard: pile() }
}

fn main() {
    println!("| Cards | Save, µs | To postcard | Load, µs | To postcard | Bytes | To postcard |");
    for cards_per_pile in [0, 100, 10_000] {
        let game = game(cards_per_pile);
        let (ours, theirs) = (savegame::to_bytes(&game).unwrap(), postcard::to_stdvec(&game).unwrap());
        let calls: [&dyn Fn(); 4] = [
            &|| drop(black_box(savegame::to_bytes(&game).unwrap())),
            &|| drop(black_box(postcard::to_stdvec(&game).unwrap())),
            &|| drop(black_box(savegame::from_bytes::<Game>(&ours).unwrap())),
            &|| drop(black_box(postcard::from_bytes::<Game>(&theirs).unwrap())),
        ];
        // The calls take turns, so that they meet the same noise.
        let mut times = [const { Vec::new() }; 4];
        for (index, call) in calls.iter().enumerate().cycle().take(4 * ROUNDS) {
            let start = Instant::now();
            call();
            times[index].push(start.elapsed());
        }
        let [save, peer_save, load, peer_load] =
            times.map(|mut times| times.select_nth_unstable(ROUNDS / 2).1.as_secs_f64() * 1e6);
        let (cards, size) = (3 * cards_per_pile, ours.len() as f64 / theirs.len() as f64);
        let (saving, loading, bytes) = (save / peer_save, load / peer_load, ours.len());
        println!("| {cards} | {save:.0} | {saving:.2} | {load:.0} | {loading:.2} | {bytes} | {size:.2} |");
    }
}
