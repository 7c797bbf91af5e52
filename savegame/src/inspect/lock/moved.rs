//! Following the path of a field that has moved to a parent, through the types that have shipped.
//!
//! The lock file does not say which versions of two types shipped together. Until the parent's step has shipped,
//! every version of a child may be in a save that needs it. Afterwards, only the oldest is certain to be.

use super::check::match_definition;
use super::labels::Labels;
use super::model::{Body, Lock, Record, Type};
use crate::schema::{Advisor, ExpectedRecord, Match, MovedField, Obstacle, PathStep};

/// What stops a shipped version of a struct or a variant from getting its children's fields.
pub(super) fn breaks(
    lock: &Lock,
    shipped: &Record,
    today: &ExpectedRecord,
    owner: Advisor,
    latest: u32,
) -> Vec<String> {
    let mut breaks = Vec::new();
    for field in today.moved.iter().filter(|field| field.versions.contains(&owner.version)) {
        let mut path = Path { lock, field, has_shipped: latest >= field.versions.end, obstacles: Vec::new() };
        path.follow(0, shipped, today, owner);
        breaks.extend(path.obstacles.into_iter().filter_map(|obstacle| field.explain(obstacle, false)));
    }
    breaks
}

struct Path<'a> {
    lock: &'a Lock,
    field: &'static MovedField,
    /// Whether the parent's step has.
    has_shipped: bool,
    obstacles: Vec<Obstacle>,
}

impl Path<'_> {
    fn follow(&mut self, depth: usize, shipped: &Record, today: &ExpectedRecord, owner: Advisor) {
        let holder = match self.field.follow(depth, today, owner) {
            Ok(PathStep::Into(index)) => &today.fields[index],
            Ok(PathStep::End(_)) => return,
            Err(obstacle) => return self.obstacles.push(obstacle),
        };
        let Some((stored, expected)) = holder.names.iter().find_map(|&name| shipped.fields.get(name)).zip(holder.shape)
        else {
            return self.obstacles.push(Obstacle::NotStored);
        };
        let definitions = match Labels::of_shipped(stored).1 {
            Type::Derived(name) => &self.lock.types[name],
            Type::Built(..) => return self.obstacles.push(Obstacle::leaves_structs()),
            _ => return,
        };
        for definition in definitions.iter().take(if self.has_shipped { 1 } else { usize::MAX }) {
            match (match_definition(&definition.shape(), Labels::of_expected(expected()).2).0, &definition.body) {
                // `oldest` has retired the versions that had the field.
                (Ok(Match::Struct(derived, _)), Body::Struct(shipped))
                    if self.has_shipped
                        && derived.oldest > 1
                        && !shipped.fields.contains_key(self.field.path[depth]) => {}
                (Ok(Match::Struct(derived, today)), Body::Struct(shipped)) => {
                    self.follow(
                        depth + 1,
                        shipped,
                        today,
                        Advisor::new(derived, definition.version, definition.version),
                    );
                }
                (Ok(_), _) => self.obstacles.push(Obstacle::leaves_structs()),
                // It is retired, or else is reported for itself.
                (Err(_), _) => {}
            }
        }
    }
}
