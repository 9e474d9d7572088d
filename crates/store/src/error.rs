use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tracer_model::limits::LimitExceeded;
use tracer_model::{RepoPath, SessionId};

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub const SESSION_HINT: &str = "pass the session_id that start_trace returned, or call start_trace";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{} is not a readable trace: {problem}", path.display())]
    Damaged { path: PathBuf, problem: String },
    #[error("{} has format {found}, which is newer than this tracer knows; upgrade tracer", path.display())]
    NewerFormat { path: PathBuf, found: u64 },
    #[error("the line fingerprints of {0} are missing or damaged")]
    MissingImage(RepoPath),
    #[error("session_id \"{0}\" is not a session of this workspace")]
    UnknownSession(SessionId),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error("the file system cannot lock {}, so tracer refuses to record there: {cause}", path.display())]
    NoLocks { path: PathBuf, cause: io::Error },
    #[error("another process has held {} for too long", .0.display())]
    LockTimeout(PathBuf),
    #[error("{origin} names {}, which is not a folder", path.display())]
    NotAFolder { origin: &'static str, path: PathBuf },
    #[error("no project folder is known, and tracer does not keep traces in {} unasked", .0.display())]
    NoWorkspace(PathBuf),
}

impl Error {
    /// For `map_err`: says what was being done, and to which file.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == ErrorKind::NotFound)
    }

    /// The next move for whoever got this error.
    pub fn hint(&self) -> Option<&'static str> {
        match self {
            Self::Io { cause, .. } => match cause.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                    Some("the disk is full; free some space and try again")
                }
                ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => {
                    Some("it is read-only or belongs to another user; fix its permissions")
                }
                ErrorKind::NotADirectory | ErrorKind::AlreadyExists => {
                    Some("a file stands where tracer needs a folder; move it away")
                }
                _ => None,
            },
            Self::Damaged { .. } => {
                Some("the file is left as it is; repair it or start a new trace")
            }
            Self::UnknownSession(_) => Some(SESSION_HINT),
            Self::Limit(exceeded) => Some(exceeded.fix),
            Self::NoLocks { .. } => Some(
                "mount it with locks, or make .cursor/traces a link to a folder on a local disk",
            ),
            Self::LockTimeout(_) => {
                Some("try again; if it persists, stop the stuck tracer process")
            }
            Self::NoWorkspace(_) => Some(
                "pass --root or set TRACER_ROOT; in mcp.json, use \
                 \"args\": [\"mcp\", \"--root\", \"${workspaceFolder}\"]",
            ),
            Self::NewerFormat { .. } | Self::MissingImage(_) | Self::NotAFolder { .. } => None,
        }
    }
}
