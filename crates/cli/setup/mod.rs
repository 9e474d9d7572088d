//! Edits a host's files so that it starts tracer, and edits them back.

mod account;
mod config;
pub mod hooks;
mod plan;
mod program;
mod receipt;
pub mod server;

pub use account::Account;
pub use config::Config;
pub use plan::Plan;
pub use program::Program;
