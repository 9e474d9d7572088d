//! What tracer keeps on disk, and the only code that writes traces and journals.
//!
//! The hook links this crate, so nothing here may start a runtime, a child process or an eager regex.

pub mod checkout;
pub mod disk;
mod document;
mod error;
pub mod file_kinds;
pub mod fingerprint;
pub mod health;
mod id;
pub mod journal;
pub mod json;
mod layout;
pub mod limits;
mod lock;
pub mod marks;
pub mod merge;
pub mod paths;
mod received;
mod recorder;
mod redact;
mod settings;
mod stamp;
pub mod text;
mod timestamp;
pub mod trace;
pub mod usage;
mod workspace;

pub use error::{Error, Result};
pub use id::{SessionId, stable_hash, step_id, step_number};
pub use layout::Store;
pub use recorder::{Appended, NewSession, NewStep, Parent, Recorder, Started};
pub use redact::Redactor;
pub use settings::{Price, Settings, recording_disabled};
pub use stamp::Stamp;
pub use timestamp::Timestamp;
pub use workspace::{Search, Workspace};
