//! Long collections are loaded from staged rows, which must not show.

use savegame::{Arena, ErrorKind, Limits, Load, LoadContext, Loader, Result, Save, Saver};
use savegame_test_support::raw::{Block, File};
use savegame_test_support::{refusal, reload};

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
    for len in [15, 16, 64, 65, 79, 80, 300] {
        let (olds, mut loader): (Vec<_>, _) = ((0..len).map(old).collect(), Loader::new().context(Vec::<u16>::new()));
        let (loaded, _) = loader.from_bytes::<Vec<New>>(&savegame::to_bytes(&olds).unwrap()).unwrap();
        assert_eq!(loaded, olds.iter().map(reload).collect::<Vec<New>>());
        assert!(loader.context_mut::<Vec<u16>>().unwrap().iter().copied().eq(1..=len));
    }
}

#[test]
fn an_error_among_staged_values_has_its_whole_path() {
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

#[test]
fn a_plan_made_under_wide_limits_does_not_serve_narrow_ones() {
    let (value, narrow) = ((1u8, vec![(2u16, 3u32)], "four".to_owned()), Limits::default().max_schema(8));
    let bytes = savegame::to_bytes(&value).unwrap();
    assert_eq!(Saver::new().limits(narrow).to_bytes(&value).unwrap_err().kind(), ErrorKind::LimitExceeded);
    savegame::from_bytes::<(u8, Vec<(u16, u32)>, String)>(&bytes).unwrap();
    let refused = Loader::new().limits(narrow).from_bytes::<(u8, Vec<(u16, u32)>, String)>(&bytes);
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::LimitExceeded);
}
