//! The manual. Read [getting started](getting_started), [changing types](evolution) and [references] first.
//!
//! | When you need to | Read |
//! |---|---|
//! | Look something up | [Attributes](attributes), [types] |
//! | Save another crate's type | [Adapters](adapters), [the serde bridge](self::serde) |
//! | Save a `Box<dyn Trait>` | [Trait objects](trait_objects) |
//! | Catch a break before it ships | [The lock file](lock_file) |
//! | Rebuild what is not saved | [Hooks and the order of a load](load_order) |
//! | Support item ids and mods | [Content](content), [sections] |
//! | Look inside a save, or test determinism | [Inspecting](inspecting) |

// The pages are symbolic links to the repository's manual, which `cargo package` replaces with copies.
// Their links are reference-style. The first definition of a label wins, so `links.md` redirects them.
macro_rules! pages {
    ($($name:ident => $file:literal,)*) => {$(
        #[doc = concat!(include_str!("links.md"), "\n", include_str!($file))]
        pub mod $name {}
    )*};
}

pages! {
    getting_started => "getting-started.md",
    evolution => "evolution.md",
    references => "references.md",
    trait_objects => "trait-objects.md",
    attributes => "attributes.md",
    types => "types.md",
    adapters => "adapters.md",
    serde => "serde.md",
    lock_file => "lock-file.md",
    content => "content.md",
    load_order => "load-order.md",
    sections => "sections.md",
    inspecting => "inspecting.md",
}
