use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git: {0}")]
    Missing(io::Error),
    #[error("git {command} failed: {message}")]
    Failed { command: String, message: String },
    #[error("git {0} took too long")]
    TooSlow(String),
    #[error("this folder is in no git repository")]
    NoRepository,
    #[error("git knows no commit called {0:?}")]
    UnknownRevision(String),
}
