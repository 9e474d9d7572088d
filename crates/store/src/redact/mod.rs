//! Hides secrets in text.

mod judge;
mod redactor;
mod rules;

pub use redactor::Redactor;
