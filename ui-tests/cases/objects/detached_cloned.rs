use savegame::objects::Detached;

fn duplicate(sword: Detached<String>) -> [Detached<String>; 2] {
    [sword.clone(), sword]
}

fn main() {}
