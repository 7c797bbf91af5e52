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
    adapters => "docs/adapters.md",
    attributes => "docs/attributes.md",
    evolution => "docs/evolution.md",
    content => "docs/content.md",
    load_order => "docs/load-order.md",
    sections => "docs/sections.md",
    #[cfg(feature = "bevy")]
    bevy => "docs/bevy.md",
    ecs => "docs/ecs.md",
    readme => "README.md",
    getting_started => "docs/getting-started.md",
    lock_file => "docs/lock-file.md",
    references => "docs/references.md",
    regions => "docs/regions.md",
    objects => "docs/objects.md",
    serde_bridge => "docs/serde.md",
    trait_objects => "docs/trait-objects.md",
    types => "docs/types.md",
    rollback => "docs/rollback.md",
    slots => "docs/slots.md",
    browser => "docs/browser.md",
    inspecting => "docs/inspecting.md",
    performance => "docs/performance.md",
}

/// Rustdoc's guide shows pages of the manual, where a link to a `.md` file would lead nowhere.
///
/// ```
/// let guide = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../savegame/src/guide");
/// let redirected = std::fs::read_to_string(guide.join("links.md"))?;
/// for page in std::fs::read_dir(guide)? {
///     let page = page?.path();
///     let text = std::fs::read_to_string(&page)?;
///     for line in text.lines().filter(|line| line.contains(".md") && !page.ends_with("mod.rs")) {
///         let is_redirected = line.split_once("]: ").is_some_and(|(label, _)| redirected.contains(&format!("{label}]: ")));
///         assert!(is_redirected, "{}: use a reference-style link, and add it to links.md: {line}", page.display());
///     }
/// }
/// # Ok::<(), std::io::Error>(())
/// ```
#[cfg(doctest)]
mod guide_links {}
