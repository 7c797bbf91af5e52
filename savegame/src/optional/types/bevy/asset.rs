//! Asset paths, and handles by their paths.

use std::any::{TypeId, type_name};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use bevy_asset::io::AssetSourceId;
use bevy_asset::{Asset, AssetId, AssetPath, AssetServer, Handle, LoadedFolder, LoadedUntypedAsset, UntypedHandle};

use crate::engine::{Load, Reader, Refs, Save, Unbatched, Writer, by_value};
use crate::error::{Error, ErrorKind, Result};
use crate::impls::proxies::stored_as;
use crate::schema::{self, Expected, Name, Saved};

mod stored {
    crate::impls::proxies::stand_ins! {
        /// The parts are kept apart, since not every path parses back from its text: a file's name can hold a `#`.
        pub struct AssetPath { pub source: Option<String>, pub path: String, pub label: Option<String> }

        pub enum AssetHandle { Default, Uuid(uuid::Uuid), Path(bevy_asset::AssetPath<'static>) }
    }
}

stored_as!(save AssetPath<'_> as stored::AssetPath, |path| stored::AssetPath {
    source: path.source().as_str().map(str::to_owned),
    path: with_slashes(path.path())?,
    label: path.label().map(str::to_owned),
});

stored_as!(load AssetPath<'static> as stored::AssetPath, |stored| {
    if stored.path.contains('\\') {
        let message = format_args!("the asset path `{}` has a `\\`; separate its folders with `/`", stored.path);
        return Err(Error::invalid(message).in_field("path"));
    }
    let path = Self::from_path_buf(stored.path.into()).with_source(AssetSourceId::new(stored.source));
    match stored.label {
        Some(label) => path.with_label(label),
        None => path,
    }
});

/// The path as every platform reads it. A `\` separates folders on Windows, and is part of a name elsewhere.
fn with_slashes(path: &Path) -> Result<String> {
    path.to_str().map(|text| text.replace('\\', "/")).filter(|text| Path::new(text) == path).ok_or_else(|| {
        let message = format_args!(
            "the asset path {path:?} would name another file on another platform; write it in Unicode, with `/` \
             between its folders and no `\\`"
        );
        Error::new(ErrorKind::Unsavable, message)
    })
}

impl<A: Asset> Save for Handle<A> {
    const __REFS: Refs = Refs::None;
    type __Batching = Unbatched;

    fn __saved() -> Saved {
        Saved::Named(Name::Type(type_name::<Self>), stored::AssetHandle::__saved)
    }

    fn __save(&self, writer: &mut Writer<'_>, at: schema::Handle) -> Result<()> {
        let stored = match self {
            Self::Uuid(uuid, _) if *uuid == AssetId::<A>::DEFAULT_UUID => stored::AssetHandle::Default,
            Self::Uuid(uuid, _) => stored::AssetHandle::Uuid(*uuid),
            Self::Strong(_) => stored::AssetHandle::Path(AssetType::of::<A>().path_to_save(self.path())?),
        };
        writer.one::<_, <stored::AssetHandle as Save>::__Batching>(&stored, at)
    }
}

by_value!([A: Asset] Handle<A>);

impl<A: Asset> Load for Handle<A> {
    const __REFS: Refs = Refs::None;
    type __Batching = Unbatched;

    fn __expected() -> Expected {
        Expected::Named(Name::Type(type_name::<Self>), stored::AssetHandle::__expected)
    }

    fn __load(reader: &mut Reader<'_>, at: schema::Handle) -> Result<Self> {
        match reader.one::<_, <stored::AssetHandle as Load>::__Batching>(at)? {
            stored::AssetHandle::Default => Ok(Self::default()),
            stored::AssetHandle::Uuid(uuid) => Ok(uuid.into()),
            stored::AssetHandle::Path(path) => {
                let server = reader.context.user.get_mut::<AssetServer>();
                AssetType::of::<A>().request(server.as_deref(), &path).map(UntypedHandle::typed)
            }
        }
    }
}

/// The `A` of a `Handle<A>`.
struct AssetType {
    id: TypeId,
    name: &'static str,
}

impl AssetType {
    fn of<A: Asset>() -> Self {
        Self { id: TypeId::of::<A>(), name: type_name::<A>() }
    }

    fn is<A: Asset>(&self) -> bool {
        self.id == TypeId::of::<A>()
    }

    /// The path that the game asked the server for.
    fn path_to_save(&self, path: Option<&AssetPath<'static>>) -> Result<AssetPath<'static>> {
        let Some(path) = path.cloned() else {
            let message = format_args!(
                "this `{}` was made by the game and has no path to load it from; mark the field `#[save(skip)]` and \
                 make the asset again after a load, or insert the asset under a `uuid_handle!`",
                self.name
            );
            return Err(Error::new(ErrorKind::Unsavable, message));
        };
        if self.is::<LoadedFolder>() && path.is_unapproved() {
            return Err(outside_its_source(ErrorKind::Unsavable, &path));
        }
        // `load_untyped` gives its handle a source that does not exist: "--untyped", or "mods----untyped" for "mods".
        let disguised = path.source().as_str().filter(|_| self.is::<LoadedUntypedAsset>());
        Ok(match disguised.and_then(|source| source.strip_suffix("--untyped")) {
            Some(rest) => path.clone().with_source(AssetSourceId::new(rest.strip_suffix("--").map(str::to_owned))),
            None => path,
        })
    }

    fn request(&self, server: Option<&AssetServer>, path: &AssetPath<'static>) -> Result<UntypedHandle> {
        let server = server.ok_or_else(|| {
            Error::custom(format!(
                "an `AssetServer` is needed to load the asset `{path}`; give the loader one with \
                 `Loader::context(asset_server.clone())`"
            ))
        })?;
        if path.is_unapproved() {
            // The server lists any folder that it is asked to, even where it would not read a file.
            if self.is::<LoadedFolder>() {
                return Err(outside_its_source(ErrorKind::InvalidValue, path));
            }
            // A game can overrule the server for a file. A save must not, but can have what the game has loaded.
            if let Some(handle) = server.get_path_and_type_id_handle(path, self.id) {
                return Ok(handle);
            }
        }
        // The server panics on a type that it does not know, and has no way to ask.
        let requested = catch_unwind(AssertUnwindSafe(|| {
            if self.is::<LoadedFolder>() {
                server.load_folder(path).untyped()
            } else if self.is::<LoadedUntypedAsset>() {
                server.load_builder().load_untyped(path).untyped()
            } else {
                server.load_builder().load_erased(self.id, path)
            }
        }));
        match requested {
            Ok(handle @ UntypedHandle::Strong(_)) => Ok(handle),
            // The server answers a path that it refuses with the default handle.
            Ok(_) if path.is_unapproved() => Err(outside_its_source(ErrorKind::InvalidValue, path)),
            Ok(_) => Err(Error::invalid(format_args!("the asset path `{path}` names no file"))),
            Err(_) => Err(Error::custom(format!(
                "the `AssetServer` panicked when it was asked for `{path}`; call `app.init_asset::<{}>()` \
                 before you load",
                self.name
            ))),
        }
    }
}

fn outside_its_source(kind: ErrorKind, path: &AssetPath<'_>) -> Error {
    let message = format_args!(
        "a save may not ask for `{path}`, which is outside the game's assets; give that folder a name with \
         `app.register_asset_source`, and load from there"
    );
    Error::new(kind, message)
}
