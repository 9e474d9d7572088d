//! Edits an editor's files so that it starts tracer, and edits them back.

mod account;
mod config;
pub mod cursor_rules;
pub mod hooks;
mod plan;
mod program;
mod receipt;
pub mod server;

pub use config::Config;
pub use plan::Plan;
pub use program::Program;

pub const RULE_FILE: &str = ".cursor/rules/session_trace.mdc";
pub const RULE: &str = include_str!("session_trace.mdc");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Cursor,
    Claude,
}

impl Host {
    pub const ALL: [Self; 2] = [Self::Cursor, Self::Claude];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cursor => "Cursor",
            Self::Claude => "Claude Code",
        }
    }

    pub fn server_file(self) -> &'static str {
        match self {
            Self::Cursor => ".cursor/mcp.json",
            Self::Claude => ".mcp.json",
        }
    }

    pub fn hooks_file(self) -> &'static str {
        match self {
            Self::Cursor => ".cursor/hooks.json",
            Self::Claude => ".claude/settings.json",
        }
    }

    pub fn init_command(self) -> &'static str {
        match self {
            Self::Cursor => "tracer init",
            Self::Claude => "tracer init --claude",
        }
    }
}
