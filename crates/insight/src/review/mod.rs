//! A branch's change, laid out by reason instead of by file.

mod branch;
mod causes;
mod files;
mod findings;
mod hunks;
mod report;
mod tasks;

pub use causes::{Piece, What};
pub use files::Status;
pub use findings::SessionFinding;
pub use report::{Reformatting, Review, ReviewedFile, Share, Unexplained, review};
pub use tasks::{Fate, ReviewedStep, Task};
