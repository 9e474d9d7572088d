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
#[cfg(test)]
mod tests;
mod writes;

pub use command_line::{CommandLine, TestStatus};
pub use writes::Writes;
