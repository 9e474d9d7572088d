//! Lines of code with the decisions behind them.

mod gutter;
mod lines;
mod story;

pub use gutter::whole_file;
pub use lines::{lines, stack};
