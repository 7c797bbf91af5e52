//! Long collections are loaded through windows, which must not show.

use savegame::foreign::{Allocator, Roster};
use savegame::{Arena, ErrorKind, Limits, Load, LoadContext, Loader, Result, Save, Saver, Targeter};
use savegame_test_support::raw::{Block, File};
use savegame_test_support::{Entity, refusal, reload};

#[derive(Save)]
struct Old {
    hp: u8,
    armor: u16,
    junk: Option<u32>,
    side: OldSide,
}

#[derive(Save)]
enum OldSide {
    Left,
    Right,
    Gone,
}

#[derive(Debug, PartialEq, Load)]
#[removed(2, junk, armor: u16)]
#[migrate(3, health *= 10)]
#[save(on_load = Self::count)]
struct New {
    side: Side,
    #[until(2, name = "hp", ty = u8)]
    health: u32,
    #[since(2, default = armor + 1)]
    defence: u16,
}

#[derive(Debug, PartialEq, Load)]
enum Side {
    Right,
    Left,
}

impl New {
    fn count(&mut self, cx: &mut LoadContext<'_>) -> Result<()> {
        _ = cx.get::<Vec<u16>>().map(|seen| seen.push(self.defence));
        Ok(())
    }
}

fn old(number: u16) -> Old {
    let side = if number.is_multiple_of(3) { OldSide::Left } else { OldSide::Right };
    Old { hp: number as u8, armor: number, junk: Some(7), side }
}

#[test]
fn history_and_hooks_run_as_they_do_one_by_one() {
    for len in [15, 16, 255, 256, 257, 600] {
        let (olds, mut loader): (Vec<_>, _) = ((0..len).map(old).collect(), Loader::new().context(Vec::<u16>::new()));
        let (loaded, _) = loader.from_bytes::<Vec<New>>(&savegame::to_bytes(&olds).unwrap()).unwrap();
        assert_eq!(loaded, olds.iter().map(reload).collect::<Vec<New>>());
        assert!(loader.context_mut::<Vec<u16>>().unwrap().iter().copied().eq(1..=len));
    }
}

#[test]
fn an_error_in_a_window_has_its_whole_path() {
    let mut arena: Arena<Old> = (0..200).map(old).collect();
    arena.values_mut().nth(100).unwrap().side = OldSide::Gone;
    assert_eq!(refusal::<Vec<New>>(&arena.values().collect::<Vec<_>>()).path(), "[100].side");
    arena.retain(|_, old| old.armor % 7 != 0);
    assert_eq!(refusal::<Arena<New>>(&arena).path(), "[100].side");
}

#[test]
fn columns_may_be_cut_in_different_places() {
    let values: Vec<(u8, u16)> = (0..200).map(|row| (row, row.into())).collect();
    let rows: Vec<u64> = (0..200).collect();
    let blocks = |last: usize| {
        [
            Block::new().numbers(0, 4, &[200]).numbers(1, 1, &rows[..90]).numbers(2, 2, &rows[..20]),
            Block::new().numbers(2, 2, &rows[20..150]),
            Block::new().numbers(1, 1, &rows[90..]).numbers(2, 2, &rows[150..last]),
        ]
    };
    let load = |last| savegame::from_bytes::<Vec<(u8, u16)>>(&File::of(&values).with_blocks(blocks(last)).to_bytes());
    assert_eq!(load(200).unwrap(), values);
    assert_eq!(load(190).unwrap_err().path(), "[190].1");
}

/// Notes its number when its hook runs.
#[derive(Clone, Debug, PartialEq, Save, Load)]
#[save(on_load = Self::note)]
struct Noted(u32);

impl Noted {
    fn note(&mut self, cx: &mut LoadContext<'_>) -> Result<()> {
        cx.get::<Vec<u32>>().map(|seen| seen.push(self.0))
    }
}

#[test]
fn hooks_run_children_first_and_in_order_and_see_whole_values() {
    #[derive(Save, Load)]
    #[save(on_load = Self::note)]
    struct Parent {
        first: Noted,
        listed: Vec<Noted>,
        pair: (u8, Option<Noted>),
        boxed: Option<Box<Noted>>,
        name: String,
        #[save(skip)]
        own: u64,
    }
    impl Parent {
        fn note(&mut self, cx: &mut LoadContext<'_>) -> Result<()> {
            self.own = cx.targeter::<Self>()?.to_bits();
            cx.get::<Vec<u32>>().map(|seen| seen.push(self.name.parse().unwrap()))
        }
    }
    let mut numbers = 0..;
    let mut next = || Noted(numbers.next().unwrap());
    let parent = |index: u32| Parent {
        first: next(),
        listed: (0..index % 4).map(|_| next()).collect(),
        pair: (0, index.is_multiple_of(3).then(&mut next)),
        boxed: index.is_multiple_of(5).then(|| Box::new(next())),
        name: next().0.to_string(),
        own: 0,
    };
    let bytes = savegame::to_bytes(&(0..600).map(parent).collect::<Arena<_>>()).unwrap();
    let mut loader = Loader::new().context(Vec::<u32>::new());
    let (parents, _) = loader.from_bytes::<Arena<Parent>>(&bytes).unwrap();
    assert!(loader.context_mut::<Vec<u32>>().unwrap().iter().copied().eq(0..numbers.start));
    assert!(parents.iter().all(|(handle, parent)| Targeter::from_bits(parent.own) == handle));
}

#[test]
fn expressions_see_strings_and_vectors_whole() {
    #[derive(Save)]
    enum OldSign {
        Text { words: String, dents: Vec<u8> },
        Arrow(Vec<u8>),
        Blank,
    }
    #[derive(Debug, PartialEq, Load)]
    enum Sign {
        Blank,
        #[until(2, name = "Arrow")]
        Pointer(#[until(2, ty = Vec<u8>, convert = |old| old.len())] usize),
        #[removed(2, dents: Vec<u8>)]
        Text {
            words: String,
            #[since(2, default = words.len() + dents.len())]
            wear: usize,
        },
    }
    #[derive(Save)]
    struct OldPost {
        sign: OldSign,
        label: String,
    }
    #[derive(Debug, PartialEq, Load)]
    struct Post {
        sign: Sign,
        #[until(2, name = "label")]
        name: String,
        #[since(2)]
        notes: Vec<u16>,
    }
    #[derive(Debug, PartialEq, Save, Load)]
    #[save(transparent)]
    struct Counted(Vec<u8>, #[save(skip = _0.len())] usize);
    let sign = |index: usize| match index % 3 {
        0 => OldSign::Text { words: "x".repeat(index % 5), dents: vec![1; index % 4] },
        1 => OldSign::Arrow(vec![2; index % 7]),
        _ => OldSign::Blank,
    };
    let posts: Vec<_> = (0..300).map(|index| OldPost { sign: sign(index), label: index.to_string() }).collect();
    assert_eq!(reload::<Vec<Post>>(&posts), posts.iter().map(reload).collect::<Vec<Post>>());
    assert_eq!(reload::<Post>(&posts[9]).sign, Sign::Text { words: "xxxx".into(), wear: 5 });
    let counted: Vec<_> = (0..300).map(|index| Counted(vec![0; index % 9], index % 9)).collect();
    assert_eq!(reload::<Vec<Counted>>(&counted), counted);
}

#[test]
fn an_option_of_an_unsaved_entity_is_cleared() {
    type World = (Roster<Entity>, Vec<(u8, Option<Entity>)>);
    let world: World = (Roster::new([Entity(1)]), (0..300).map(|index| (0, Some(Entity(1 + index % 2)))).collect());
    let mut loader = Loader::new().context(Allocator::new(|_| vec![Entity(50)]));
    let ((_, loaded), _) = loader.from_bytes::<World>(&savegame::to_bytes(&world).unwrap()).unwrap();
    assert_eq!(loaded, [(0, Some(Entity(50))), (0, None)].repeat(150));
}

#[test]
fn malformed_rows_in_a_window_are_errors_under_their_own_paths() {
    type Pairs = Vec<(bool, Option<u8>)>;
    let load = |len: u64, flags: &[u64], present: &[u64], values: &[u64]| {
        let block =
            Block::new().numbers(0, 4, &[len]).numbers(1, 1, flags).numbers(2, 1, present).numbers(3, 1, values);
        savegame::from_bytes::<Pairs>(&File::of(&Pairs::new()).with_blocks([block]).to_bytes())
    };
    let (ones, two_at_200) = (vec![1; 300], [vec![1; 200], vec![2], vec![1; 99]].concat());
    assert_eq!(load(300, &ones, &ones, &ones).unwrap(), [(true, Some(1)); 300]);
    assert_eq!(load(300, &two_at_200, &ones, &ones).unwrap_err().path(), "[200].0");
    assert_eq!(load(300, &ones, &two_at_200, &ones).unwrap_err().path(), "[200].1");
    assert_eq!(load(300, &ones, &ones, &ones[..280]).unwrap_err().path(), "[280].1");
    assert!(load(299, &ones, &ones, &ones).unwrap_err().to_string().contains("too many rows"));
}

#[test]
fn a_plan_made_under_wide_limits_does_not_serve_narrow_ones() {
    let (value, narrow) = ((1u8, vec![(2u16, 3u32)], "four".to_owned()), Limits::default().max_schema(8));
    let bytes = savegame::to_bytes(&value).unwrap();
    assert_eq!(Saver::new().limits(narrow).to_bytes(&value).unwrap_err().kind(), ErrorKind::LimitExceeded);
    savegame::from_bytes::<(u8, Vec<(u16, u32)>, String)>(&bytes).unwrap();
    let refused = Loader::new().limits(narrow).from_bytes::<(u8, Vec<(u16, u32)>, String)>(&bytes);
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::LimitExceeded);
}
