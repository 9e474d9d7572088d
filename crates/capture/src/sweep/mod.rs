//! The sweep. A payload says that a command ran, and only the work tree says what it changed. So
//! the *baseline* holds the tree's last known state, and a sweep compares the tree with it.
//!
//! `sweeper.rs` gathers, `decision/` decides, and `claims.rs` writes. docs/sweep.md has the rules.

mod baseline;
mod call;
mod claims;
mod content;
mod decision;
mod discards;
mod edits;
mod ended;
mod forget;
mod formatting;
mod gap;
mod log;
mod records;
mod renames;
mod repositories;
mod stamp;
mod sweeper;
mod tree;
mod triggers;
mod walk;

pub(crate) use call::Call;
pub(crate) use content::{Content, Fingerprinted};
pub(crate) use edits::EditWatch;
pub use forget::{forget_baseline, forget_removed_worktrees};
pub(crate) use triggers::{Moment, after_call, at, ignore_rules, start_of_call};
