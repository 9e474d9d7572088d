//! OpenAI's Codex CLI.

mod events;
mod host;
mod setup;
mod transcript;

pub(crate) use host::Codex;
