//! Every type that the library can save: std's, other crates', and any that goes through serde.

mod adapters;
mod collections;
mod flags_and_enum_maps;
mod glam;
mod golden;
mod hash_order;
mod ordered_maps;
mod other_crates;
mod primitives;
mod references;
mod serde_around;
mod serde_errors;
mod serde_forms;
mod serde_tree;
mod serde_values;
mod shapes;
mod std_values;

use savegame::{Load, Save};

/// Gives a value a path, for errors to name.
#[derive(Save, Load, Debug, PartialEq)]
struct Holder<T> {
    held: T,
}

#[derive(Save, Load, Debug, PartialEq)]
struct Bridged<T> {
    #[save(serde)]
    held: T,
}

/// Why `old`, as the second element of a field, does not load as `New`.
#[track_caller]
fn refusal_in_field<Old: Save, New: Load>(good: Old, old: Old) -> savegame::Error {
    savegame_test_support::refusal::<Holder<Vec<New>>>(&Holder { held: vec![good, old] })
}

fn bytes(value: &(impl Save + ?Sized)) -> Vec<u8> {
    savegame::to_bytes(value).unwrap()
}

fn digest(value: &(impl Save + ?Sized)) -> u128 {
    savegame::digest(value).unwrap()
}

fn on_stack_of(kib: usize, test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(kib << 10).spawn(test).unwrap().join().unwrap();
}
