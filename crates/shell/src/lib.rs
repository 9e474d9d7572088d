//! The one reading of a shell command line: what may be stored of it, whether it runs tests, and
//! whether it may write. It runs nothing and does no I/O.

mod command_line;
mod effects;
mod guess;
mod lexer;
mod limits;
mod parsed;
mod parser;
mod programs;
mod selection;
mod summaries;
mod test_run;
#[cfg(test)]
mod tests;
mod writes;

pub use command_line::CommandLine;
pub use selection::{Coverage, Selection};
pub use test_run::{Stashing, TestStatus};
pub use writes::Writes;
