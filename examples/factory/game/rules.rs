//! The content: prototypes, items and recipes, which are named by mods and numbered at start-up.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::sync::Arc;

use savegame::content::{Content, ContentBuilder, ContentKind, Id, Missing};
use savegame::{Loader, Result, Saver};

use super::Stack;
use super::geometry::Point;

const GAME: &str = "factory";
pub const BASE_MOD: &str = "base";
/// What is supplied where any item will do.
pub const RAW_MATERIAL: &str = "raw-material";

/// What the mods define, by name.
#[derive(Clone, Default)]
pub struct Catalog {
    pub version: u32,
    pub prototypes: BTreeMap<String, Prototype>,
    pub recipes: BTreeMap<String, Formula>,
    /// Those that no recipe mentions, such as modules.
    pub items: BTreeSet<String>,
}

/// A recipe before its items have numbers.
#[derive(Clone)]
pub struct Formula {
    pub ingredients: &'static [(&'static str, u32)],
    pub product: (String, u32),
    pub ticks: f32,
    pub is_smelting: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Prototype {
    pub class: Class,
    /// In tiles, across and along its direction.
    pub size: Point,
    /// A belt's tiles per tick, an inserter's swings per tick, or a crafter's multiplier.
    pub speed: f32,
    /// How many tiles an inserter reaches, or the side of the square that a pole powers.
    pub reach: i32,
    pub is_electric: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Belt,
    Underground,
    Splitter,
    Loader,
    Inserter,
    Assembler,
    Furnace,
    Chest,
    Pole,
    Inert,
}

pub struct Item;

pub struct Recipe {
    /// If there are none, it takes any one item.
    pub ingredients: Vec<Stack>,
    pub product: Stack,
    pub ticks: f32,
}

impl ContentKind for Prototype {
    const NAME: &str = "entity";
}

impl ContentKind for Item {
    const NAME: &str = "item";
}

impl ContentKind for Recipe {
    const NAME: &str = "recipe";
}

/// A catalog once it is numbered. Index it with an id.
pub struct Rules {
    pub catalog: Catalog,
    pub content: Content,
    /// The recipes that a furnace picks from by itself.
    pub smelting: Vec<Id<Recipe>>,
    prototypes: Vec<Prototype>,
    recipes: Vec<Recipe>,
}

impl Rules {
    /// `builder` has the migrations, if there are any.
    pub fn new(catalog: Catalog, mut builder: ContentBuilder) -> Result<Arc<Self>> {
        builder.add_mod(BASE_MOD, catalog.version);
        builder.on_missing::<Prototype>(Missing::Remove);
        builder.on_missing::<Item>(Missing::Remove).on_missing::<Recipe>(Missing::Remove);
        for name in catalog.items.iter().map(String::as_str).chain([RAW_MATERIAL]) {
            builder.register::<Item>(name);
        }
        // Ids count up in the order registered, so they index these tables.
        let (mut prototypes, mut recipes, mut smelting) = (Vec::new(), Vec::new(), Vec::new());
        for (name, prototype) in &catalog.prototypes {
            builder.register::<Prototype>(name);
            prototypes.push(*prototype);
        }
        for (name, formula) in &catalog.recipes {
            let id = builder.register::<Recipe>(name);
            smelting.extend(formula.is_smelting.then_some(id));
            let mut stack = |item: &str, count| Stack { item: builder.register(item), count };
            let ingredients = formula.ingredients.iter().map(|&(item, count)| stack(item, count)).collect();
            let product = stack(&formula.product.0, formula.product.1);
            recipes.push(Recipe { ingredients, product, ticks: formula.ticks });
        }
        Ok(Arc::new(Self { content: builder.build()?, catalog, smelting, prototypes, recipes }))
    }

    pub fn id<T: ContentKind>(&self, name: &str) -> Id<T> {
        self.content.id(name).unwrap_or_else(|| panic!("the catalog has no {} `{name}`", T::NAME))
    }

    pub fn name<T: ContentKind>(&self, id: Id<T>) -> &str {
        self.content.name(id).expect("this game keeps no missing content")
    }

    pub fn saver(&self) -> Saver {
        Saver::new().game(GAME, 1).content(&self.content)
    }

    /// Its hooks get these rules as their context.
    pub fn loader(self: &Arc<Self>) -> Loader {
        Loader::new().game(GAME, 1..=1).content(&self.content).context(Arc::clone(self))
    }
}

impl Index<Id<Prototype>> for Rules {
    type Output = Prototype;

    fn index(&self, id: Id<Prototype>) -> &Prototype {
        &self.prototypes[id.index()]
    }
}

impl Index<Id<Recipe>> for Rules {
    type Output = Recipe;

    fn index(&self, id: Id<Recipe>) -> &Recipe {
        &self.recipes[id.index()]
    }
}
