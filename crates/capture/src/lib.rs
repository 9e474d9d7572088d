//! Turns what hooks observe into journal records and lines of the MCP audit log.
//!
//! This runs after every action of the agent, which waits for it. So it starts no runtime and no
//! child process, and nothing it does grows with the store.

mod audit_log;
mod capture;
mod destination;
mod edit;
mod excerpts;
mod hunks;
mod input;
mod marker;
mod observe;
mod turn_end;
mod workspaces;

pub use capture::{capture, count_dropped};
