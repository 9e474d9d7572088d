use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git: {0}")]
    Missing(io::Error),
    #[error("git {command} failed: {message}")]
    Failed { command: String, message: String },
    #[error("this partial clone lacks objects that it could not fetch: {0}")]
    CannotFetch(String),
    #[error("cannot write git's temporary files: {0}")]
    NoScratch(io::Error),
    #[error("git {0} took too long")]
    TooSlow(String),
    #[error("this folder is in no git repository")]
    NoRepository,
    #[error("git knows no commit called {0:?}")]
    UnknownRevision(String),
}
