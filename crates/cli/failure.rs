//! The ways a command fails, beyond the libraries' own errors.

use tracer_model::limits::LimitExceeded;

/// A cause, and the next move for whoever sees it.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
pub struct Failure {
    problem: String,
    hint: String,
}

/// A check found something, which the output has already said.
#[derive(Debug, thiserror::Error)]
#[error("the check failed")]
pub struct CheckFailed;

pub fn failure(problem: impl Into<String>, hint: impl Into<String>) -> anyhow::Error {
    Failure { problem: problem.into(), hint: hint.into() }.into()
}

pub fn hint(error: &anyhow::Error) -> Option<&str> {
    let own = error.downcast_ref::<Failure>().map(|failure| &*failure.hint);
    own.or_else(|| error.downcast_ref::<tracer_insight::Error>()?.hint())
        .or_else(|| error.downcast_ref::<tracer_store::Error>()?.hint())
        .or_else(|| Some(error.downcast_ref::<LimitExceeded>()?.fix))
}

/// Turns the verdict of `--check` into the command's result, whether or not its output was read.
pub fn checked(shown: std::io::Result<()>, has_failed: bool) -> anyhow::Result<()> {
    if has_failed { Err(CheckFailed.into()) } else { Ok(shown?) }
}
