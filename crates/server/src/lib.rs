//! tracer's MCP tools, and the transport that carries them.

mod arguments;
mod catalogue;
mod framing;
mod handler;
mod stdio;
mod tools;

pub use catalogue::{SERVER_NAME, TOOL_NAMES};
pub use stdio::serve_stdio;
pub use tools::Tools;
