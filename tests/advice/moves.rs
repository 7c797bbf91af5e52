//! Fields that move to a parent, and variants that are dropped.

use savegame::content::Prune;
use savegame::{Load, Result, Save};

use crate::{follow, load};

#[derive(Save)]
struct OldMap<T> {
    name: T,
}

#[derive(Save)]
struct OldGame<M> {
    map: M,
}

#[derive(Load)]
#[removed(2, name: String)]
struct Map {}

#[derive(Load)]
#[removed(2, map.name: T)]
struct Game<M, T: Load> {
    map: M,
    #[since(2, default = name)]
    title: T,
}

fn title<M: Load>() -> Result<String> {
    load::<Game<M, String>>(&OldGame { map: OldMap { name: "fen" } }).map(|game| game.title)
}

#[test]
fn a_child_that_does_not_hand_the_field_over() {
    #[derive(Load)]
    #[removed(2, name)]
    struct Untyped {}
    assert_eq!(
        follow("write `#[removed(N, name: alloc::string::String)]` on it", title::<Untyped>(), title::<Map>()),
        "fen"
    );

    #[derive(Load)]
    #[removed(2, name: String)]
    #[removed(4, #[since(3)] name: String)]
    struct Twice {}
    #[derive(Load)]
    #[removed(2, name: String)]
    #[removed(4, #[since(3)] name)]
    struct Once {}
    follow("leave out the type of the other", title::<Twice>(), title::<Once>());

    let boxed = load::<Game<Map, Box<str>>>(&OldGame { map: OldMap { name: "fen" } });
    follow("write that type after the path", boxed, title::<Map>());
}

#[test]
#[allow(clippy::needless_borrow, reason = "the borrow is for the derive to see")]
fn a_child_that_uses_the_field_itself() {
    #[derive(Load)]
    #[migrate(2, name.push('!'))]
    #[removed(3, name: String)]
    struct Unclear {}
    #[derive(Load)]
    #[migrate(2, (&mut name).push('!'))]
    #[removed(3, name: String)]
    struct Borrowing {}
    let title =
        follow("spell it `(&name)` or `(&mut name)` in the last such step", title::<Unclear>(), title::<Borrowing>());
    assert_eq!(title, "fen!");

    #[derive(Save, Load)]
    struct Unique(u8);
    #[derive(Load, Clone)]
    struct Cloned(u8);
    #[derive(Load)]
    #[removed(2, name: Unique)]
    struct Keeping(#[since(2, default = name)] Unique);
    #[derive(Load)]
    #[removed(2, name: Cloned)]
    struct Sharing(#[since(2, default = name)] Cloned);
    let old = &OldGame { map: OldMap { name: Unique(4) } };
    let game = follow(
        "implement `Clone` for `advice::moves::a_child_that_uses_the_field_itself::Unique`",
        load::<Game<Keeping, Unique>>(old),
        load::<Game<Sharing, Cloned>>(old),
    );
    assert_eq!((game.title.0, game.map.0.0), (4, 4));
}

#[test]
fn a_path_that_leads_nowhere() {
    #[derive(Load)]
    struct World {
        #[until(2, name = "map")]
        land: Map,
    }
    #[derive(Load)]
    #[removed(2, map.map.name: String)]
    struct Stale {
        map: World,
    }
    #[derive(Load)]
    #[removed(2, map.land.name: String)]
    struct Current<W> {
        map: W,
    }
    let old = &OldGame { map: OldGame { map: OldMap { name: "fen" } } };
    follow("spell it with the names that their fields have today", load::<Stale>(old), load::<Current<World>>(old));

    #[derive(Load)]
    #[removed(2, map.name: String)]
    struct Taking {
        #[until(2, name = "map")]
        land: Map,
    }
    follow(
        "end the longer path at the nearer parent's field",
        load::<Current<Taking>>(old),
        load::<Game<Taking, String>>(old),
    );
}

#[test]
fn a_save_that_lacks_the_field() {
    #[derive(Save)]
    #[removed(2, name)]
    struct Emptied {}
    #[derive(Load)]
    #[removed(2, #[save(optional)] map.name: String)]
    struct Forgiving {
        map: Map,
        #[since(2, default = name + "?")]
        title: String,
    }
    let old = &OldGame { map: Emptied {} };
    let game = follow(
        "write `#[save(optional)]` before the path, to take a default then",
        load::<Game<Map, String>>(old),
        load::<Forgiving>(old),
    );
    assert_eq!(game.title, "?");
}

#[test]
fn a_dropped_variant_that_nothing_holds() {
    #[derive(Save)]
    enum OldPet {
        Cat,
        Ghost,
    }
    #[derive(Load)]
    #[removed(2, Ghost => _)]
    enum Pet {
        Cat,
    }
    #[derive(Load)]
    #[removed(2, Ghost => Cat)]
    enum Replaced {
        Cat,
    }
    #[derive(Load)]
    #[save(transparent)]
    struct Pruned(#[save(with = Prune)] Vec<Pet>);

    let old = &vec![OldPet::Ghost, OldPet::Cat];
    let pruned = follow(
        "write `#[save(with = Prune)]` on a `Vec` that may lose elements",
        load::<Vec<Pet>>(old),
        load::<Pruned>(old),
    );
    let replaced = follow(
        "name another variant in place of the `_` in `#[removed(2, ...)]`",
        load::<Vec<Pet>>(old),
        load::<Vec<Replaced>>(old),
    );
    assert_eq!((pruned.0.len(), replaced.len()), (1, 2));
}
