//! A store's positions as keys and as places on a map, going by the name of its dictionary.

use crate::regions::{Dictionary, Extent, PlanetKey, Planets, Survey, Xy};

pub(super) enum Keys {
    Xy(Xy),
    /// With the side of a face.
    Planets(Planets, u32),
    /// A game's own dictionary, whose positions are only numbers here.
    Other,
}

impl Keys {
    pub(super) fn of(survey: &Survey) -> Self {
        Self::named(survey.dictionary())
    }

    pub(super) fn named(dictionary: &str) -> Self {
        let (kind, side) = dictionary.rsplit_once('-').unwrap_or_default();
        match (kind, side.parse::<u64>().ok().filter(|side| side.is_power_of_two()).map(u32::try_from)) {
            ("xy", Some(Ok(side @ 2..))) => Self::Xy(Xy::with_side(side)),
            ("xy", Some(Err(_))) => Self::Xy(Xy::new()),
            ("planets", Some(Ok(side))) => Self::Planets(Planets::with_side(side), side),
            _ => Self::Other,
        }
    }

    pub(super) fn spell(&self, position: u128) -> String {
        match self {
            Self::Xy(xy) => format!("{:?}", xy.key(position)),
            Self::Planets(planets, _) => match planets.key(position) {
                PlanetKey { planet, face: PlanetKey::GLOBAL_FACE, .. } => format!("planet {planet}"),
                PlanetKey { planet, face, u, v } => format!("planet {planet}, face {face}, ({u}, {v})"),
            },
            Self::Other => format!("position {position}"),
        }
    }

    /// A planet is a row of its faces. Other positions follow a Z-order curve, on which a region is a rectangle.
    pub(super) fn point(&self, position: u128) -> [f64; 2] {
        match *self {
            Self::Xy(xy) => <[i32; 2]>::from(xy.key(position)).map(f64::from),
            Self::Planets(planets, side) => {
                let (PlanetKey { planet, face, u, v }, pitch) = (planets.key(position), f64::from(side) * 1.125);
                [f64::from(face) * pitch + f64::from(u), f64::from(planet) * pitch + f64::from(v)]
            }
            Self::Other => [0, 1].map(|axis| {
                (0..64).fold(0u64, |sum, bit| sum | ((position >> (2 * bit + axis)) as u64 & 1) << bit) as f64
            }),
        }
    }

    /// The lowest corner, and the one just past the highest.
    pub(super) fn rectangle(&self, region: Extent) -> [[f64; 2]; 2] {
        [self.point(region.start()), self.point(region.last()).map(|coordinate| coordinate + 1.0)]
    }
}
