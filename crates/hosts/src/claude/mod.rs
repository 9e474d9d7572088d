//! Claude Code.

mod events;
mod host;
mod payload;
mod setup;
mod transcript;

pub(crate) use host::Claude;
