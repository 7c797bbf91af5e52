//! Type names without their modules, so that moving a type is no change.

/// `game::Slot<game::items::Sword>` becomes `Slot<Sword>`.
pub(super) fn short(name: &str) -> String {
    let is_path = |c: char| c.is_alphanumeric() || "_:{}".contains(c);
    let pieces = name.split_inclusive(|c| !is_path(c));
    pieces.map(|piece| piece.rsplit("::").next().unwrap_or(piece)).collect()
}
