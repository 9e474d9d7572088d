//! The only code that runs git. No call takes the user's `index.lock`, and no path or revision
//! from outside can become an option. A failure is always an error, and never an empty answer.

mod arrivals;
mod attributes;
mod blame;
mod commit;
mod commit_diffs;
mod diff;
mod encrypted;
mod error;
mod files;
mod graph;
mod history;
mod ignored;
mod log;
mod mirror;
mod objects;
mod output;
mod pager;
mod patch;
mod remote;
mod run;
mod scratch;
mod stash;
mod stream;
mod walk;
mod web;
mod work_tree;

pub use attributes::{Attributes, FileAttributes};
pub use blame::{Blame, Commit};
pub use commit::TreeEdit;
pub use commit_diffs::CommitDiffs;
pub use encrypted::{names_encryption, users_config_files};
pub use error::{Error, Result};
pub use graph::{CommitGraph, Node};
pub use history::{Authored, WithParents, default_branch};
pub use log::Logged;
pub use mirror::{Mirror, Placed};
pub use objects::Objects;
pub use output::TreeFile;
pub use patch::{DiffHunk, FileDiff, Mode, Side};
pub use remote::RemoteRef;
pub use run::{Git, REPOSITORY_VARIABLES};
pub use stash::is_stashed;
pub use walk::{Listed, Selection, Walk};
pub use web::{Forge, Website};
