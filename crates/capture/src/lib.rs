//! Turns what hooks observe into journal records and lines of the MCP audit log.
//!
//! This runs after every action of the agent, which waits for it. So it starts no runtime, and
//! nothing it does grows with the store. Only a sweep runs git, and an edit of tests whose old text is unknown.

mod audit_log;
mod calls;
mod capture;
mod census;
mod comments;
mod destination;
mod edit;
mod excerpts;
mod garbled;
mod hunks;
mod input;
mod late_results;
mod marker;
mod observe;
mod reminder;
mod subagents;
mod sweep;
mod tally;
mod touches;
mod turn_end;
mod usage_sums;
mod words;
mod workspaces;

pub use capture::{Flags, capture, count_dropped};
pub use sweep::forget_baseline;
