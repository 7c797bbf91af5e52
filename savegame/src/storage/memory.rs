//! Files that live in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::{Open, Storage, StorageFile, lock};

/// A [`Storage`] in memory, for tests and for platforms without files. Clones share their files.
///
/// ```
/// use std::sync::Arc;
/// use savegame::{Saver, storage::Memory};
///
/// let memory = Memory::new();
/// Saver::new().storage(Arc::new(memory.clone())).save("score.sav", &42u32)?;
/// assert_eq!(memory.read("score.sav")?, savegame::to_bytes(&42u32)?);
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<Tree>>);

#[derive(Default)]
struct Tree {
    folders: BTreeSet<PathBuf>,
    files: BTreeMap<PathBuf, Arc<Node>>,
}

/// A file's content, which outlives its name while a handle is open.
#[derive(Default)]
struct Node {
    /// Shared with any fork, until either changes it.
    bytes: Mutex<Arc<Vec<u8>>>,
    locked: AtomicBool,
}

impl Node {
    fn new(bytes: Arc<Vec<u8>>) -> Arc<Self> {
        Arc::new(Self { bytes: Mutex::new(bytes), ..Self::default() })
    }

    fn content(&self) -> Arc<Vec<u8>> {
        Arc::clone(&lock(&self.bytes))
    }
}

/// One spelling for each path. The current folder is the root.
pub(super) fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => normal.push(name),
            Component::ParentDir => _ = normal.pop(),
            Component::CurDir | Component::RootDir | Component::Prefix(_) => {}
        }
    }
    normal
}

impl Tree {
    fn check_folder(&self, folder: &Path) -> io::Result<()> {
        match folder.as_os_str().is_empty() || self.folders.contains(folder) {
            true => Ok(()),
            false => Err(ErrorKind::NotFound.into()),
        }
    }

    fn check_place_for_file(&self, path: &Path) -> io::Result<()> {
        match path.parent() {
            Some(folder) if !self.folders.contains(path) => self.check_folder(folder),
            _ => Err(ErrorKind::IsADirectory.into()),
        }
    }

    fn add_folder(&mut self, folder: &Path) -> io::Result<()> {
        if folder.ancestors().any(|path| self.files.contains_key(path)) {
            return Err(ErrorKind::NotADirectory.into());
        }
        self.folders.extend(folder.ancestors().map(Path::to_owned));
        Ok(())
    }
}

impl Memory {
    /// A storage with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// A file's bytes.
    pub fn read(&self, path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        let tree = lock(&self.0);
        let node = tree.files.get(&normal(path.as_ref())).ok_or(ErrorKind::NotFound)?;
        Ok(lock(&node.bytes).to_vec())
    }

    /// Puts a new file at `path`, in place of any other, and creates its folder.
    pub fn write(&self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> io::Result<()> {
        let (mut tree, path) = (lock(&self.0), normal(path.as_ref()));
        tree.add_folder(path.parent().ok_or(ErrorKind::IsADirectory)?)?;
        tree.check_place_for_file(&path)?;
        tree.files.insert(path, Node::new(Arc::new(bytes.into())));
        Ok(())
    }

    /// A storage that starts with the same files, and changes on its own. It copies no bytes.
    pub(crate) fn fork(&self) -> Self {
        let tree = lock(&self.0);
        let files = tree.files.iter().map(|(path, node)| (path.clone(), Node::new(node.content()))).collect();
        Self(Arc::new(Mutex::new(Tree { folders: tree.folders.clone(), files })))
    }

    /// Each file by its name, without its folder. A file that a fork has not changed has the same `Arc` in both.
    pub(crate) fn contents(&self) -> BTreeMap<String, Arc<Vec<u8>>> {
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        lock(&self.0).files.iter().map(|(path, node)| (name(path), node.content())).collect()
    }

    /// A storage with the same folders and no files.
    pub(super) fn folders_alone(&self) -> Self {
        Self(Arc::new(Mutex::new(Tree { folders: lock(&self.0).folders.clone(), files: BTreeMap::new() })))
    }
}

impl Storage for Memory {
    fn open(&self, path: &Path, how: Open) -> io::Result<Box<dyn StorageFile>> {
        let (mut tree, path) = (lock(&self.0), normal(path));
        tree.check_place_for_file(&path)?;
        let node = match (tree.files.get(&path), how) {
            (Some(_), Open::Create) => return Err(ErrorKind::AlreadyExists.into()),
            (Some(node), _) => Arc::clone(node),
            (None, Open::Create) => Arc::clone(tree.files.entry(path).or_default()),
            (None, _) => return Err(ErrorKind::NotFound.into()),
        };
        Ok(Box::new(MemoryFile {
            memory: self.clone(),
            node,
            writable: how != Open::Read,
            holds_lock: AtomicBool::new(false),
        }))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let (mut tree, to) = (lock(&self.0), normal(to));
        tree.check_place_for_file(&to)?;
        let node = tree.files.remove(&normal(from)).ok_or(ErrorKind::NotFound)?;
        tree.files.insert(to, node);
        Ok(())
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        lock(&self.0).files.remove(&normal(path)).map(drop).ok_or(ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let (tree, folder) = (lock(&self.0), normal(folder));
        tree.check_folder(&folder)?;
        let inside = tree.folders.iter().chain(tree.files.keys()).filter(|path| path.parent() == Some(&folder));
        Ok(inside.filter_map(|path| path.file_name()).map(OsString::from).collect())
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        lock(&self.0).add_folder(&normal(folder))
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        lock(&self.0).check_folder(&normal(folder))
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(lock(&self.0).files.iter().map(|(path, node)| (path, lock(&node.bytes).len()))).finish()
    }
}

struct MemoryFile {
    memory: Memory,
    node: Arc<Node>,
    writable: bool,
    holds_lock: AtomicBool,
}

impl MemoryFile {
    /// Runs `change` on the bytes, once they have room to reach `end`.
    fn change(&self, end: u64, change: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        if !self.writable {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is open for reading only"));
        }
        let mut shared = lock(&self.node.bytes);
        let bytes = Arc::make_mut(&mut shared);
        let growth = usize::try_from(end).unwrap_or(usize::MAX).saturating_sub(bytes.len());
        bytes.try_reserve(growth).map_err(|_| ErrorKind::StorageFull)?;
        change(bytes);
        Ok(())
    }
}

/// Writes at `offset`, filling any gap before it with zeros.
pub(super) fn overwrite(file: &mut Vec<u8>, offset: usize, bytes: &[u8]) {
    if !bytes.is_empty() {
        file.resize(file.len().max(offset + bytes.len()), 0);
        file[offset..][..bytes.len()].copy_from_slice(bytes);
    }
}

impl StorageFile for MemoryFile {
    fn size(&self) -> io::Result<u64> {
        Ok(lock(&self.node.bytes).len() as u64)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let bytes = lock(&self.node.bytes);
        let rest = usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..)).unwrap_or_default();
        buffer.copy_from_slice(rest.get(..buffer.len()).ok_or(ErrorKind::UnexpectedEof)?);
        Ok(())
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.change(offset.saturating_add(bytes.len() as u64), |file| overwrite(file, offset as usize, bytes))
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        self.change(size, |file| file.resize(size as usize, 0))
    }

    fn sync(&self) -> io::Result<()> {
        Ok(())
    }

    fn try_lock(&self) -> io::Result<bool> {
        if !self.node.locked.swap(true, Ordering::SeqCst) {
            self.holds_lock.store(true, Ordering::SeqCst);
        }
        Ok(self.holds_lock.load(Ordering::SeqCst))
    }

    fn is_at(&self, path: &Path) -> io::Result<bool> {
        Ok(lock(&self.memory.0).files.get(&normal(path)).is_some_and(|node| Arc::ptr_eq(node, &self.node)))
    }
}

impl Drop for MemoryFile {
    fn drop(&mut self) {
        if *self.holds_lock.get_mut() {
            self.node.locked.store(false, Ordering::SeqCst);
        }
    }
}
