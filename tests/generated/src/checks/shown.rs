//! A walk of a save, held as a tree.

use savegame::Result;
use savegame::inspect::{Item, SaveFile};

pub struct Shown {
    /// Without the string that it borrowed.
    item: Item<'static>,
    text: String,
    /// The end of its path, if it is a field or a shared object.
    pub name: String,
    pub children: Vec<Shown>,
}

impl Shown {
    pub fn root_of(file: &SaveFile) -> Result<Self> {
        fn close(open: &mut Vec<Shown>, depth: usize) {
            while open.len() > depth.max(1) {
                let child = open.pop().expect("there are two or more");
                open.last_mut().expect("there were two or more").children.push(child);
            }
        }
        let (mut walk, mut open) = (file.walk(), Vec::new());
        while let Some(item) = walk.next()? {
            let mut shown = Self::new(item);
            close(&mut open, walk.depth());
            if open.last().is_some_and(|parent| matches!(parent.item, Item::Struct(_) | Item::Variant(_) | Item::Graph))
            {
                shown.name = walk.path().rsplit('.').next().unwrap_or_default().to_owned();
            }
            open.push(shown);
        }
        close(&mut open, 1);
        Ok(open.pop().expect("a save has a root"))
    }

    fn new(item: Item<'_>) -> Self {
        let (item, text) = match item {
            Item::Text(text) => (Item::Text(""), text),
            Item::Struct(name) => (Item::Struct(""), name),
            Item::Variant(name) => (Item::Variant(""), name),
            Item::Id(number, name) => (Item::Id(number, name.map(|_| "")), name.unwrap_or_default()),
            Item::Bool(flag) => (Item::Bool(flag), ""),
            Item::Unsigned(number) => (Item::Unsigned(number), ""),
            Item::Signed(number) => (Item::Signed(number), ""),
            Item::F32(float) => (Item::F32(float), ""),
            Item::F64(float) => (Item::F64(float), ""),
            Item::Char(char) => (Item::Char(char), ""),
            Item::Target(handle) => (Item::Target(handle), ""),
            Item::Entity(number) => (Item::Entity(number), ""),
            Item::Strong(number) => (Item::Strong(number), ""),
            Item::Weak(number) => (Item::Weak(number), ""),
            Item::List(len) => (Item::List(len), ""),
            Item::Map(len) => (Item::Map(len), ""),
            Item::Arena(len) => (Item::Arena(len), ""),
            Item::None => (Item::None, ""),
            Item::Some => (Item::Some, ""),
            Item::Vacant => (Item::Vacant, ""),
            Item::Tuple => (Item::Tuple, ""),
            Item::Graph => (Item::Graph, ""),
            other => panic!("no family has a {other:?}"),
        };
        Self { item, text: text.to_owned(), name: String::new(), children: Vec::new() }
    }

    pub fn item(&self) -> Item<'_> {
        match self.item {
            Item::Text(_) => Item::Text(&self.text),
            Item::Struct(_) => Item::Struct(&self.text),
            Item::Variant(_) => Item::Variant(&self.text),
            Item::Id(number, name) => Item::Id(number, name.map(|_| &*self.text)),
            other => other,
        }
    }
}
