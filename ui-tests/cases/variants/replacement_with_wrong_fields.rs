use savegame::{Load, Save};

#[derive(Save, Load)]
#[removed(2, Say(text: String) => Talk { text, loud: true })]
enum Order {
    Talk {
        text: String,
        ttl: u8,
        #[since(3)]
        loud: bool,
    },
}

fn main() {}
