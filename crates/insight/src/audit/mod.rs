//! Where a session's account and its actions disagree, and what it left undone.
//!
//! A false alarm costs more than a missed one. What may have an innocent cause that no hook can
//! see is reported as `info`, which `--check` lets pass.

mod adr;
mod case;
mod claims;
mod drift;
mod finding;
mod report;
mod rules;
mod runs;
mod testing;
mod trace;
mod weakening;

pub use adr::Plan;
pub use drift::Adherence;
pub use finding::{Finding, FindingKind, Severity};
pub use report::Audit;
pub use rules::{RULES, Rule};
pub use runs::LastRun;
