//! GitHub's Copilot CLI.

mod events;
mod host;
mod setup;
mod shell;
mod transcript;

pub(crate) use host::Copilot;
