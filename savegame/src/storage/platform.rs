//! The calls on real files that differ between operating systems.

use std::fs::File;
use std::io;
use std::path::Path;

/// Reads and writes one file at given offsets, from any thread.
#[derive(Default)]
pub(super) struct Positioned {
    /// Threads share the file's cursor, so a seek and its transfer must not be separated. This costs
    /// nothing on Windows, which serves the calls on one handle in turn anyway.
    #[cfg(not(unix))]
    cursor: std::sync::Mutex<()>,
}

#[cfg(unix)]
impl Positioned {
    pub(super) fn read(&self, file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
    }

    pub(super) fn write(&self, file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::write_all_at(file, bytes, offset)
    }
}

#[cfg(not(unix))]
impl Positioned {
    pub(super) fn read(&self, mut file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let _cursor = super::lock(&self.cursor);
        io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
        io::Read::read_exact(&mut file, buffer)
    }

    pub(super) fn write(&self, mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let _cursor = super::lock(&self.cursor);
        io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
        io::Write::write_all(&mut file, bytes)
    }
}

#[cfg(unix)]
pub(super) fn open_folder(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

#[cfg(unix)]
pub(super) fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;

    let (open, named) = (file.metadata()?, path.metadata()?);
    Ok((open.dev(), open.ino()) == (named.dev(), named.ino()))
}

/// Lets Windows open a folder.
#[cfg(windows)]
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;

#[cfg(windows)]
pub(super) fn open_folder(folder: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;

    match File::options().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder) {
        // Syncing takes the right to write. A player may lack it where they can make a folder, as in `C:\`.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Err(io::ErrorKind::Unsupported.into()),
        result => result,
    }
}

#[cfg(windows)]
pub(super) fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    use std::os::windows::fs::OpenOptionsExt;

    let identity =
        |file: &File| winapi_util::file::information(file).map(|it| (it.volume_serial_number(), it.file_index()));
    // A handle with no rights is given even while a scanner holds the file.
    match File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path) {
        // A deleted file can keep its name until it is closed, and then refuses every new handle.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(false),
        named => Ok(identity(&named?)? == identity(file)?),
    }
}

#[cfg(not(any(unix, windows)))]
pub(super) fn open_folder(_: &Path) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Files have no identity here, so only a deletion shows.
#[cfg(not(any(unix, windows)))]
pub(super) fn is_at(_: &File, path: &Path) -> io::Result<bool> {
    path.try_exists()
}
