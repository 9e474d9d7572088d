//! Finds the locations that a stack trace or a compiler names, and the project's files that they mean.
//!
//! `pasted` undoes what logs and consoles do to a trace, `forms` finds each line number, `foreign` knows
//! other people's code, and `files` compares the text before a number with the project's paths.

mod files;
mod foreign;
mod forms;
mod json;
mod pasted;

pub use files::Match;
pub(super) use files::{Files, Location};

#[cfg(test)]
mod tests;
