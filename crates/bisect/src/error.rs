use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Insight(#[from] tracer_insight::Error),
    #[error("cannot use the scratch checkout: {0}")]
    Scratch(#[from] io::Error),
    #[error("interrupted; nothing in the repository was changed")]
    Interrupted,
    #[error("--max-runs is too low to check both ends")]
    OutOfRuns,
    /// A run has shown that the search cannot work. `output` is the end of what it printed.
    #[error("{problem}")]
    Run { problem: String, output: String, hint: String },
}

impl From<tracer_git::Error> for Error {
    fn from(error: tracer_git::Error) -> Self {
        Self::Insight(error.into())
    }
}

impl Error {
    pub(crate) fn question(problem: impl Into<String>, hint: &str) -> Self {
        tracer_insight::Error::question(problem, hint).into()
    }
}
