use savegame::{Load, Save};

#[derive(Save, Load)]
#[save(serde_element)]
struct WithoutTheFeature;

#[derive(Save, Load)]
#[save(remote = std::ops::RangeFull, serde_element)]
struct Remote;

#[derive(Save, Load)]
#[save(serde_element = true)]
struct WithAValue {
    #[save(serde_element)]
    on_a_field: u8,
}

#[derive(Save, Load)]
#[save(serde_element(width = Self))]
struct Misspelt;

fn main() {}
