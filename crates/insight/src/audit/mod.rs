//! Where a session's account and its actions disagree, and what it left undone.
//!
//! A false alarm costs more than a missed one. What may have an innocent cause that no hook can
//! see is reported as `info`, which `--check` lets pass.

mod case;
mod claims;
mod finding;
mod report;
mod rules;
mod testing;
mod trace;

pub use finding::{Finding, FindingKind, Severity};
pub use report::Audit;
pub use rules::{RULES, Rule};
