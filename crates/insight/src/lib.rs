//! Read-only answers about a workspace's sessions, as plain values. Nothing here prints, and
//! nothing writes to a trace or a journal.

mod archive;
pub mod audit;
mod error;
mod helpers;
mod index;
mod join;
pub mod listing;
pub mod location;
mod passage;
mod path_set;
pub mod recall;
mod removal;
pub mod review;
pub mod search;
mod select;
mod session;
pub mod source;
pub mod stats;
mod survey;
mod timeline;
mod untraced;
pub mod why;

pub use archive::Archive;
pub use error::{Error, Result};
pub use index::Freshness;
pub use passage::{Passage, PassageKind};
pub use removal::Removal;
pub use select::Target;
pub use session::{Link, Part, Session, Unreadable};
pub use timeline::{FileHistory, Observed, Timeline};
