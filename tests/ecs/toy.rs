//! As much of an ECS as a save needs.

use savegame::foreign::{Allocator, ForeignId, Roster};
use savegame::{Load, LoadReport, Loader, Result, Save};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u64);

impl ForeignId for Id {
    const NONE: Self = Self(u64::MAX);

    fn to_bits(id: Self) -> u64 {
        id.0
    }

    fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

savegame::foreign_id!(Id);

#[derive(Save, Load, Debug)]
pub struct Toy<T> {
    pub entities: Roster<Id>,
    pub state: T,
}

/// A world of the entities 1, 2 and 3.
pub fn toy<T>(state: T) -> Toy<T> {
    Toy { entities: Roster::new([1, 2, 3].map(Id)), state }
}

/// The new ids are 2, 3 and 4, so mapping one twice, or not at all, gives another entity.
pub fn loader() -> Loader {
    Loader::new().context(Allocator::new(|count| (2..).take(count).map(Id).collect()))
}

pub fn reload<T: Save + Load>(state: T) -> Result<(T, LoadReport)> {
    let (world, report) = loader().from_bytes::<Toy<T>>(&savegame::to_bytes(&toy(state))?)?;
    Ok((world.state, report))
}

pub fn dangling(report: &LoadReport) -> Vec<(&str, u64)> {
    report.dangling.iter().map(|dangling| (&*dangling.path, dangling.count)).collect()
}
