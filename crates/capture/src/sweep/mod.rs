//! The sweep. A payload says that a command ran, and only the work tree says what it changed. So
//! the *baseline* holds the tree's last known state, and a sweep compares the tree with it.
//!
//! Start at `sweeper.rs`. docs/sweep.md has the rules.

mod baseline;
mod call;
mod content;
mod edits;
mod forget;
mod gap;
mod records;
mod repositories;
mod stamp;
mod sweeper;
mod tree;
mod triggers;
mod walk;

pub(crate) use call::Call;
pub(crate) use edits::EditWatch;
pub use forget::forget_baseline;
pub(crate) use triggers::{Moment, after_call, at, start_of_call};
