//! Why a sweep could not see.

use tracer_model::limits;
use tracer_model::text::grouped;

/// Each message is stored as it stands, and goes on from "Not seen: ".
#[derive(Debug, thiserror::Error)]
pub(super) enum Gap {
    #[error("what commands changed, because the workspace is the home folder or above it")]
    HomeFolder,
    #[error("what commands changed, because the work tree has more than {} files", grouped(limits::SWEPT_FILES as u64))]
    TooManyFiles,
    #[error("what commands changed, because a sweep of the work tree took too long")]
    OutOfTime,
    #[error("what commands changed, because {0}")]
    Git(tracer_git::Error),
    #[error("what commands changed, because the store failed: {}", .0.hint().unwrap_or("see `tracer doctor`"))]
    Store(#[from] tracer_store::Error),
}

impl From<tracer_git::Error> for Gap {
    fn from(error: tracer_git::Error) -> Self {
        if matches!(error, tracer_git::Error::TooSlow(_)) {
            Self::OutOfTime
        } else {
            Self::Git(error)
        }
    }
}
