use tracer_model::MalformedSessionId;
use tracer_model::limits::LimitExceeded;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] tracer_store::Error),
    #[error(transparent)]
    Git(#[from] tracer_git::Error),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error(transparent)]
    MalformedSessionId(#[from] MalformedSessionId),
    #[error(transparent)]
    Index(tracer_index::Error),
    /// The question cannot be answered as it was asked.
    #[error("{problem}")]
    Question { problem: String, hint: Option<String> },
}

impl From<tracer_index::Error> for Error {
    fn from(error: tracer_index::Error) -> Self {
        match error {
            tracer_index::Error::Store(error) => Self::Store(error),
            other => Self::Index(other),
        }
    }
}

impl Error {
    pub fn question(problem: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Question {
            problem: problem.into(),
            hint: Some(hint.into()).filter(|hint| !hint.is_empty()),
        }
    }

    /// The next move for whoever got this error.
    pub fn hint(&self) -> Option<&str> {
        match self {
            Self::Store(error) => error.hint(),
            Self::Git(tracer_git::Error::Missing(_)) => Some("install git, or put it on PATH"),
            Self::Git(tracer_git::Error::UnknownRevision(_)) => {
                Some("check its spelling, or run `git fetch`")
            }
            Self::Git(tracer_git::Error::NoRepository) => {
                Some("run this command in one, or pass --root")
            }
            Self::Git(tracer_git::Error::CannotFetch(_)) => Some(
                "try again when its remote can be reached, or use a clone that was made without --filter",
            ),
            Self::Git(_) => None,
            Self::Limit(exceeded) => Some(exceeded.fix),
            Self::MalformedSessionId(_) => Some(tracer_store::SESSION_HINT),
            Self::Index(_) => Some("delete .cursor/traces/cache, which is rebuilt when needed"),
            Self::Question { hint, .. } => hint.as_deref(),
        }
    }
}
