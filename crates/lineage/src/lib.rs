//! Works out which recorded version of a file wrote each of its lines, from fingerprints alone.
//!
//! Everything here is a pure function: it touches no disk, no git and no SQL. Start at `attribute`.
//! docs/architecture.md has a worked example.

mod attribute;
pub mod comparison;
pub mod diff;
mod graph;
pub mod hands;
mod hunks;
mod inherited;
pub mod likeness;
mod node;
pub mod reflow;
mod removals;
mod respacing;
mod shared;
mod succession;
#[cfg(test)]
mod tests;
mod version;

pub use attribute::{Attributor, Lineage, Owner, Writing, attribute};
pub use removals::{Removal, removals};
pub use respacing::respacers;
pub use shared::Shared;
pub use version::{Base, ReadBase, Version, VersionIndex, Versions};
