//! Compiles and runs the code in the manual's pages, as doctests.

/// `name => "file"`, for each page.
macro_rules! pages {
    ($($(#[$condition:meta])* $name:ident => $file:literal,)*) => {$(
        #[cfg(doctest)]
        $(#[$condition])*
        #[doc = include_str!(concat!("../../", $file))]
        mod $name {}
    )*};
}

pages! {
    attributes => "docs/attributes.md",
    evolution => "docs/evolution.md",
    content => "docs/content.md",
    load_order => "docs/load-order.md",
    sections => "docs/sections.md",
    #[cfg(feature = "bevy")]
    ecs => "docs/ecs.md",
    readme => "README.md",
    getting_started => "docs/getting-started.md",
    lock_file => "docs/lock-file.md",
    references => "docs/references.md",
    regions => "docs/regions.md",
    objects => "docs/objects.md",
    serde_bridge => "docs/serde.md",
    types => "docs/types.md",
    rollback => "docs/rollback.md",
    slots => "docs/slots.md",
    inspecting => "docs/inspecting.md",
    performance => "docs/performance.md",
}
