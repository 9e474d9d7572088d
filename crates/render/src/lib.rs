//! Presents the values of `tracer-insight`. Nothing here reads the disk or decides anything.
//!
//! Stored text comes from agents and users, so every format escapes it in its own way.

mod actions;
pub mod audit;
mod files;
pub mod follow;
pub mod html;
pub mod listing;
pub mod mermaid;
pub mod page;
pub mod review;
pub mod search;
pub mod session;
mod tree;
pub mod why;

pub use page::Page;
