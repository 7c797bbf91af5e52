//! The one error type.

use std::fmt::{self, Display, Write as _};
use std::io;
use std::path::{Path, PathBuf};

/// The result of anything that saves or loads.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whatever a game's own code fails with.
pub(crate) type GameError = Box<dyn std::error::Error + Send + Sync>;

const RESTORE: &str = "; restore it from a backup";

/// What went wrong, for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no such file.
    NotFound,
    /// The file was not written by this library.
    NotASave,
    /// The file belongs to another game.
    WrongGame,
    /// A later version of the game, of one of its types or of this library wrote the file.
    TooNew,
    /// The file is older than the oldest version that the game or one of its types still loads.
    TooOld,
    /// The file was cut short, altered or malformed.
    Damaged,
    /// A stored type differs from today's, and no attribute says how.
    Mismatch,
    /// The save uses content that the game no longer has.
    MissingContent,
    /// A value does not fit its type: a failed conversion, a duplicate key, a zero in a `NonZero`.
    InvalidValue,
    /// A value cannot be saved in its present state, such as a lock that is held.
    Unsavable,
    /// A file is not the copy that was expected, such as a region of objects that is older or newer than
    /// their ledger, or a slot's file that is older than its backup.
    Stale,
    /// The save is over one of the [`Limits`](crate::Limits).
    LimitExceeded,
    /// The caller's buffer cannot hold the save.
    BufferTooSmall,
    /// The progress callback asked to stop.
    Cancelled,
    /// The disk failed, is full or refused access.
    Io,
    /// The game's own hook, expression or adapter failed, as when it could not read a file of its own.
    Custom,
    /// Another process, or another handle in this one, has the folder or the file open.
    Locked,
    /// The name is already taken.
    AlreadyExists,
    /// A collection of a fixed size has no room left.
    Full,
    /// A frame that was played again came out differently.
    Desync,
    /// The call would have to wait for a browser, where nothing can wait. Start a task and poll it.
    WouldBlock,
}

/// A failed save or load. It displays the file, the path to the value, the problem and the fix.
// With `repr(C)` it is moved as an integer, not as a pointer. Small numbers that share its place in a `Result` then stay in
// registers, and a load does not stall on copying them through the stack.
#[repr(C)]
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    path: String,
    /// Whether the path already starts at the root.
    is_rooted: bool,
    file: Option<PathBuf>,
    source: Option<GameError>,
}

impl Error {
    /// An error for a hook or an adapter to return. Its kind is [`ErrorKind::Custom`].
    ///
    /// ```
    /// let error = savegame::Error::custom("no texture is named `moss`");
    /// assert_eq!(error.to_string(), "no texture is named `moss`");
    /// ```
    #[cold]
    pub fn custom(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        match error.into().downcast::<Error>() {
            Ok(ours) => *ours,
            Err(theirs) => Self::new(ErrorKind::Custom, &theirs).caused_by(theirs),
        }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The path to the value at fault, such as `players[12].inventory[3].count`.
    ///
    /// It is empty for the root and for the file as a whole. `[]` stands for every element.
    pub fn path(&self) -> &str {
        self.0.path.strip_prefix('.').unwrap_or(&self.0.path)
    }

    /// The error that the disk or the game's own code gave, if there was one.
    pub fn cause(&self) -> Option<&(dyn std::error::Error + Send + Sync + 'static)> {
        self.0.source.as_deref()
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            path: String::new(),
            is_rooted: false,
            file: None,
            source: None,
        }))
    }

    #[cold]
    pub(crate) fn damaged(problem: impl Display) -> Self {
        Self::new(ErrorKind::Damaged, format_args!("the save is damaged ({problem}){RESTORE}"))
    }

    /// For when the backups have already been tried.
    pub(crate) fn without_backup_advice(mut self) -> Self {
        self.0.message = self.0.message.replace(RESTORE, "");
        self
    }

    #[cold]
    pub(crate) fn invalid(problem: impl Display) -> Self {
        Self::new(ErrorKind::InvalidValue, problem)
    }

    /// `action` completes "could not ...".
    #[cold]
    pub(crate) fn io(action: &str, error: io::Error) -> Self {
        let kind = match error.kind() {
            io::ErrorKind::NotFound => ErrorKind::NotFound,
            _ => ErrorKind::Io,
        };
        Self::new(kind, format_args!("could not {action}: {error}")).caused_by(error.into())
    }

    /// For the result of work that itself touches no file. An error about a file is then that of the
    /// game's own code, as when a hook reads an asset, and must not pass for a missing or damaged save.
    #[cold]
    pub(crate) fn blame_io_on_game(mut self) -> Self {
        if let Some(file) = self.0.file.take() {
            self.0.kind = ErrorKind::Custom;
            return self.while_doing(file.display());
        }
        if self.cause().is_some_and(|cause| cause.is::<io::Error>()) {
            self.0.kind = ErrorKind::Custom;
        }
        self
    }

    fn caused_by(mut self, source: GameError) -> Self {
        self.0.source = Some(source);
        self
    }

    #[cold]
    pub(crate) fn in_field(self, name: &str) -> Self {
        self.under(format_args!(".{name}"))
    }

    #[cold]
    pub(crate) fn in_element(self, index: usize) -> Self {
        self.under(format_args!("[{index}]"))
    }

    /// For an error of elements that were counted from 0, and have `count` others before them.
    #[cold]
    pub(crate) fn after_elements(mut self, count: usize) -> Self {
        let first_step = self.0.path.strip_prefix('[').and_then(|path| path.split_once(']'));
        if let Some((Ok(index), rest)) = first_step.map(|(index, rest)| (index.parse::<usize>(), rest)) {
            self.0.path = format!("[{}]{rest}", count + index);
        }
        self
    }

    /// Paths are built from the inside out, so that a success pays nothing for them.
    #[cold]
    pub(crate) fn under(mut self, outer: impl Display) -> Self {
        if !self.0.is_rooted {
            self.0.path.insert_str(0, &outer.to_string());
        }
        self
    }

    /// For a fault that is found while some other value is being handled.
    #[cold]
    pub(crate) fn rooted_at(mut self, path: String) -> Self {
        (self.0.path, self.0.is_rooted) = (path, true);
        self
    }

    #[cold]
    pub(crate) fn while_doing(mut self, activity: impl Display) -> Self {
        self.0.message.insert_str(0, &format!("{activity}: "));
        self
    }

    #[cold]
    pub(crate) fn followed_by(mut self, fix: &str) -> Self {
        self.0.message.extend(["; ", fix]);
        self
    }

    #[cold]
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }
}

/// Names come from the file, which must not be able to drive a terminal.
fn write_escaped(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    text.chars().try_for_each(|c| match c.is_control() {
        true => write!(f, "{}", c.escape_default()),
        false => f.write_char(c),
    })
}

/// Keeps both ends of the path into a deep recursion.
fn write_path(f: &mut fmt::Formatter<'_>, path: &str) -> fmt::Result {
    const END: usize = 100;
    if path.len() <= 3 * END {
        return write_escaped(f, path);
    }
    write_escaped(f, &path[..path.floor_char_boundary(END)])?;
    f.write_str(" ... ")?;
    write_escaped(f, &path[path.ceil_char_boundary(path.len() - END)..])
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.0.file {
            write!(f, "{}: ", file.display())?;
        }
        if !self.path().is_empty() {
            write_path(f, self.path())?;
            f.write_str(": ")?;
        }
        write_escaped(f, &self.0.message)
    }
}

// `unwrap` and `fn main() -> Result` show this form, so it has to read as well as `Display`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

// The message already includes the cause, so `source` would make reporters print it twice.
impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::io("use the disk", error)
    }
}
